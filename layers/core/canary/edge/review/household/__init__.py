"""All accounts together: their own reviews, joined in one currency."""
