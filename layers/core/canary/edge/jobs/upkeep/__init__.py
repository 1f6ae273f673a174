"""Keeping a store sound: reading originals again, verifying, archiving and cleaning up."""
