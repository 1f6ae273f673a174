"""Prices, news and filings, and the view of them as of a day."""
