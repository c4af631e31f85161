"""Deduplication, holdouts and split assignment."""
