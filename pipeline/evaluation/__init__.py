"""Judging summaries against references."""
