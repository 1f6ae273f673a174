"""From statements to one set of rows, in which each of the broker's events stands once."""
