"""A backtest: its request, windows and report."""
