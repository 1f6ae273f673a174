"""A run: its days, positions, result file and report."""
