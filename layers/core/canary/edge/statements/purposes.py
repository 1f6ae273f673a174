"""What an interest row was for. Only its description tells, and that free text is not kept."""

import re

_PURPOSES = {
    "lending_income": re.compile(r"SYEP|MANAGED SECURITIES|LENDING|YIELD ENHANCEMENT"),
    "borrow_fees": re.compile(r"BORROW FEE"),
    "margin_interest": re.compile(r"\bDEBIT INT"),
    "credit_interest": re.compile(r"\bCREDIT INT"),
    "bond_interest": re.compile(r"\bCOUPON\b|ACCRUED INT|BOND INT"),
}


def purpose_of(description: str) -> str | None:
    words = description[:300].upper()
    return next((purpose for purpose, sign in _PURPOSES.items() if sign.search(words)), None)
