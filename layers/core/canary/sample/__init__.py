"""The generated account and market behind the demo.

Nothing here is real: every symbol of the account is invented, and every price is drawn from a
seed. `account` is a trading account, and `market` a market for hedging.
"""
