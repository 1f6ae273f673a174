"""The commands that fill, list, rebuild and verify the store."""
