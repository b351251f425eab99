"""The job: reading articles, running the Beam graph, and storing and delivering its output."""

__version__ = "0.1.0"
