"""Tool schemas, and the parsing, validation and serialization of targets."""
