"""Metrics, behavioural probes and adapters for the evaluated systems."""
