"""The parts of the default method: its model, its features, and its choice of sentences."""
