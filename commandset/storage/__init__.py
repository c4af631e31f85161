"""Stored formats of datasets, models and exports, and atomic writes."""
