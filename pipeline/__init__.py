"""The job: reading articles, running the Beam graph, and storing and delivering its output."""
