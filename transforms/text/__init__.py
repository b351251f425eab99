"""From raw text to sentences and terms, for a whole batch of documents at a time."""
