"""Row generation from the sentence templates of a spec."""
