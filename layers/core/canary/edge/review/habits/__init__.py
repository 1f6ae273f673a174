"""What the owner keeps doing. A trade is classed only by what was known when it was made."""
