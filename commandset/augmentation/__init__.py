"""Data augmentation, which specs and the command line call `widen`."""
