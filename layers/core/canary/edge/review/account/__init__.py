"""The whole account: its result, where that came from, what trading added, and its returns."""
