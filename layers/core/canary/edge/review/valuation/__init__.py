"""The price book, and what it makes the ledger's holdings worth."""
