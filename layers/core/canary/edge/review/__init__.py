"""The review: pure functions from evidence to a result."""
