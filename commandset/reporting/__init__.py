"""Dataset statistics, the leak audit, cards and the HTML report."""
