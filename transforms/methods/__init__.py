"""The ways of scoring sentences, one to a file, and the registry that names them."""
