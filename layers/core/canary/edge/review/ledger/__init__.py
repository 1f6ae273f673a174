"""From rows to postings, each with its day, quantity, cash, costs, rate and resulting position."""
