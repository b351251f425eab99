"""Text in, summary out."""
