"""The built-in rules, and the statistics by which they select a pair."""
