"""What the columns of news and filings are called, and which kind of table a header begins."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace

from canary.common.errors import BadInput
from canary.common.files.cells import heading_key, shown
from canary.common.files.table import Column, Table
from canary.prices.files import layouts as price_layouts

NEEDS = "date, and one of adj_close, close, prices, highlights or mda_content"

PUBLISHED = (
    "published", "published_at", "published_utc", "published_date", "published_on",
    "publish_date", "publish_time", "publication_date", "pub_date", "date_published",
    "time_published", "provider_publish_time", "acceptance_datetime", "accepted_date",
)  # fmt: skip
DATE = (
    "date", "datetime", "timestamp", "day", "filing_date", *PUBLISHED,
    "filed", "filed_at", "created_at", "created", "time",
)  # fmt: skip
SYMBOL = ("symbol", "ticker", "stock_symbol", "stock")
SYMBOL_LISTS = ("symbols", "tickers", "stocks", "related", "related_tickers", "ticker_sentiment")
ID = ("id", "news_id")
HEADLINE = ("headline", "title", "article_title")
TEXT = ("highlights", "summary", "text", "content", "body", "article")
MDA = ("mda_content", "mda")
RISK = ("risk_content", "risk")
TYPE = ("document_type", "form", "type")
FORMS = {"10-K": "10k", "10-Q": "10q"}
"""The per-symbol layout has a column for each."""
SECTIONS = (*MDA, *RISK, *FORMS.values())

FIELDS = {
    "symbol": (*SYMBOL, *SYMBOL_LISTS),
    "date": (*DATE, "updated_at"),
    "id": ID,
    "headline": HEADLINE,
    "text": (*TEXT, "description"),
    "mda": MDA,
    "risk": RISK,
    "type": TYPE,
}
"""What `--columns` can name, each with the headings that are understood without it."""

_FIELD_OF = {heading_key(name): field for field, names in FIELDS.items() for name in names}


def has(keys: Set[str], headings: Iterable[str]) -> bool:
    return not keys.isdisjoint(map(heading_key, headings))


def holds_documents(keys: Set[str]) -> bool:
    """News, filings or the per-symbol layout: what no ordinary price download has."""
    news = has(keys, (*HEADLINE, *TEXT)) and not price_layouts.is_header(keys)
    return has(keys, DATE) and (news or has(keys, (*MDA, *RISK, "prices")))


def is_benchmarks(keys: Set[str]) -> bool:
    """Whether news or filings are in one of the benchmark's own layouts."""
    layouts = ({"id", "symbol", "highlights"}, {"symbol", "documenttype", "mdacontent"}, {"prices"})
    return "date" in keys and any(layout <= keys for layout in layouts)


def first_filled(table: Table, *headings: str) -> Column | None:
    """As one column, each row's first filled cell under these headings: vendors' rows get mixed."""
    found = [column for heading in headings if (column := table.find(heading))]
    if len(found) < 2:
        return found[0] if found else None
    rows = zip(*found, strict=True)
    return found[0].with_cells(next(filter(str.strip, row), "") for row in rows)


def parse_columns(words: Iterable[str]) -> dict[str, str]:
    """`date=When,text=Story` as each field's heading."""
    columns = {}
    for pair in filter(str.strip, ",".join(words).split(",")):
        name, _, heading = pair.partition("=")
        if not ((field := _FIELD_OF.get(heading_key(name))) and heading_key(heading)):
            raise BadInput(
                f"--columns takes FIELD=HEADING, such as date=When,text=Story, not {shown(pair)}. "
                f"The fields are {', '.join(FIELDS)}."
            )
        columns[field] = heading.strip()
    return columns


def read_as(headings: Sequence[str], columns: Mapping[str, str]) -> dict[int, str]:
    """By position, the headings under which columns are read once the user has named some.

    The named ones take their fields' names, and their rivals and unknown columns are left out.
    """
    if not columns:
        return dict(enumerate(headings))
    named = {heading_key(heading): field for field, heading in columns.items()}
    return {
        at: named.get(key, key)
        for at, key in enumerate(map(heading_key, headings))
        if key in named or (key in _FIELD_OF and _FIELD_OF[key] not in columns)
    }


def keys_read_as(keys: Iterable[str], columns: Mapping[str, str]) -> set[str]:
    return set(map(heading_key, read_as(list(keys), columns).values()))


def renamed(table: Table, columns: Mapping[str, str]) -> Table:
    for heading in columns.values():
        table.require(heading)
    kept = read_as(table.headings, columns)
    return replace(table, headings=list(kept.values()), columns=[table.columns[at] for at in kept])
