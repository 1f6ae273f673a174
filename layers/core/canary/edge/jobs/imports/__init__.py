"""Taking in statements and protection records, from files, the inbox or the broker."""
