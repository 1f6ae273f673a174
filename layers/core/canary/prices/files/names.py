"""The symbol in a downloaded file's name, among the words that sites and people put around it."""

import re

from canary.prices.model.tickers import is_symbol
from canary.prices.model.venues import BY_SUFFIX

_EXTENSIONS = re.compile(
    r"(\.(csv|tsv|tab|txt|dat|parquet|pq|(nd)?json|jsonl|gz|zip|xls[xmb]?|ods))+$", re.IGNORECASE
)
_ASIDES = re.compile(
    r"\(\d+\)|\bcopy( of| \d+)?\b|(stock|fund|index)_us_[a-z]{4}_"
    r"|(?<![a-z0-9])(\d{4}-\d\d(-\d\d)?|\d\d-\d\d-\d{4}|\d{8,})(?![a-z0-9])",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"yahoo|yfinance|finance|stooq|cboe|nasdaq|investing|tiingo|ibkr|tws|eodhd|alpaca|barchart"
    r"|marketwatch|wsj|fred|google|tradingview|historical(data|prices|quotes)?|history|hist|daily"
    r"|data|prices?|closes?|quotes?|stocks?|shares?|index|etf|eod|ohlcv?|bars|chart|download"
    r"|export|table|file|sheet\d*|book\d+|mappe\d+|classeur\d+|libro\d+|untitled|upload|stdin|input|adj(usted)?|raw|max|full"
    r"|old(er)?|new(er)?|latest|final|part\d*|v\d|to|from|of|for|my|1?d|1day|\d+(y|yr|mo)"
    r"|historische|daten|kurse|news|headlines|articles|stories|filings|train",
    re.IGNORECASE,
)
_SHEET = re.compile(r"(.*) \[(.*)]")
_SHARD = re.compile(r"([A-Z0-9^][A-Z0-9.-]*)-\d{5}-of-\d{5}\.")
_EXCHANGE_PREFIXES = {"NYSE", "AMEX", "BATS", "LSE", "XETR", "FWB", "TSX", "TSXV", "HKEX", "ASX"}


def symbol_in_name(name: str) -> str | None:
    """None unless exactly one word of the name could be the symbol."""
    if sheet := _SHEET.fullmatch(name):
        is_ticker = sheet[2].isupper() and is_symbol(sheet[2]) and not _FILLER.fullmatch(sheet[2])
        return sheet[2] if is_ticker else symbol_in_name(sheet[1])
    if shard := _SHARD.search(name):
        return shard[1]
    stem = _EXTENSIONS.sub("", re.split(r"[/\\]|: ", name)[-1])
    words = [word.strip("-") for word in re.split(r"[\s_,()]+", _ASIDES.sub(" ", stem))]
    words = list(filter(None, words))
    likely = _rejoined([bare for word in words if (bare := _without_filler(word))])
    # Some tickers are filler words too: D, MAX, FOR.
    likely = likely or [word for word in words if word.isupper() and len(word) <= 3]
    if len(likely) > 1:
        likely = [word for word in likely if not re.fullmatch(r"(19|20)\d\d(-\d{4})?|\d", word)]
    if len(likely) > 1:
        likely = [word for word in likely if word.isupper() and "&" not in word]
    return likely[0] if len(likely) == 1 and is_symbol(likely[0]) else None


def _without_filler(word: str) -> str:
    """`yahoo-classic` is nothing, `SP500-index` is `SP500`, and `BRK-B` stays."""
    first, *rest = word.split("-")
    if _FILLER.fullmatch(first):
        return "-".join(part for part in rest if part.isupper() and not _FILLER.fullmatch(part))
    tails = (part for part in rest if len(part) <= 2 or part.isupper() or "." in part)
    return "-".join([first, *(part for part in tails if part and not part.isdigit())])


def _rejoined(words: list[str]) -> list[str]:
    """`brk b us` is one symbol, and so is `LSE VOD`."""
    if len(words) > 1 and words[0] in _EXCHANGE_PREFIXES and not _is_tail(words[1]):
        words = [f"{words[0]}:{words[1]}", *words[2:]]
    joined: list[str] = []
    for word in words:
        if joined and _is_tail(word):
            joined[-1] += f".{word}"
        else:
            joined.append(word)
    return joined


def _is_tail(word: str) -> bool:
    return word.upper() in BY_SUFFIX or bool(re.fullmatch(r"[A-Ca-c](\.\w+)?", word))
