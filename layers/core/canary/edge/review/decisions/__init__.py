"""Each trade against having done nothing, and the patterns among them."""
