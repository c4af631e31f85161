"""Array, hashing and text normalization utilities."""
