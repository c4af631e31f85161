"""The public operations. Only this package runs the stages in sequence."""
