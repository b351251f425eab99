"""The nightly job. driver.py tells it from start to end."""
