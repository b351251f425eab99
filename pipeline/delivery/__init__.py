"""From a run to a search index: what changed, as files (export.py) or as requests (sync.py)."""
