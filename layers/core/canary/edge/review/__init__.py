"""The review: pure functions from evidence to a result. `build.py` has the stages in a row."""
