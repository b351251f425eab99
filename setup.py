"""For Beam's --setup_file, which builds the package for its workers. See pyproject.toml."""

from setuptools import setup

setup()
