"""The HTML page about a run, and the sample that the job stores for it."""
