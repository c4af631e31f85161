"""Parsing and validation of spec files, and their import from other formats."""
