"""A run's scores, and how much of them could be luck."""
