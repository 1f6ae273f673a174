"""The tools for news and filings: list first, then read one."""

from typing import Annotated

from pydantic import BeforeValidator, Field
from typing_extensions import TypedDict

from canary.hedging.model.market.records import MAX_PREVIEW_CHARS, Section
from canary.hedging.model.market.view import MarketView
from canary.hedging.tools.base import Arguments, Count, Day, Symbol, SymbolRange, refuse_later, tool


def _as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


class NewsRange(SymbolRange):
    preview_chars: Count = Field(
        default=300, le=MAX_PREVIEW_CHARS, description="Characters of each item to show, 0 to 2000."
    )


class NewsId(Arguments):
    symbol: Symbol
    id: Annotated[str, BeforeValidator(_as_text)] = Field(description="An id from list_news.")


class FilingRange(SymbolRange):
    document_type: str | None = Field(
        default=None, description="10-K or 10-Q. Leave it out for both."
    )


class FilingPage(Arguments):
    symbol: Symbol
    date: Day = Field(description="The filing's date from list_filings, YYYY-MM-DD.")
    document_type: str = Field(description="As list_filings gives it, such as 10-K.")
    section: Annotated[Section, BeforeValidator(_lower)] = Field(
        description="mda (management's discussion) or risk (risk factors)."
    )
    offset: Count = Field(default=0, description="Characters to skip.")
    limit: Count | None = Field(
        default=None, description="The most characters to return. Null reads to the end."
    )


class NewsRow(TypedDict):
    symbol: str
    date: str
    id: str
    highlights_chars: int
    highlights_preview: str


class NewsText(TypedDict):
    symbol: str
    date: str
    id: str
    highlights: str | None


class FilingRow(TypedDict):
    symbol: str
    date: str
    document_type: str
    mda_chars: int
    risk_chars: int


class SectionText(TypedDict):
    symbol: str
    date: str
    document_type: str
    section: str
    total_chars: int
    offset: int
    returned_chars: int
    has_more: bool
    content: str


@tool
def list_news(view: MarketView, asked: NewsRange) -> list[NewsRow]:
    """One ticker's news over a date range, oldest first, with each item's length and opening.

    Read the few that matter with get_news_by_id.
    """
    symbol = view.member(asked.symbol)
    refuse_later(view, "date_end", asked.date_end)
    return [
        {
            "symbol": symbol,
            "date": day.isoformat(),
            "id": news_id,
            "highlights_chars": chars,
            "highlights_preview": preview[: asked.preview_chars],
        }
        for day, news_id, chars, preview in view.news(symbol, asked.date_start, asked.date_end)
    ]


@tool
def get_news_by_id(view: MarketView, asked: NewsId) -> NewsText | None:
    """The whole text of one item from list_news, or null if the ticker has no such item."""
    symbol = view.member(asked.symbol)
    item = view.news_item(symbol, asked.id.strip())
    if item is None:
        return None
    return {"symbol": symbol, "date": item.date.isoformat(), "id": item.id, "highlights": item.text}


@tool
def list_filings(view: MarketView, asked: FilingRange) -> list[FilingRow]:
    """One ticker's 10-K and 10-Q filings over a date range, newest first, with section lengths.

    Read a section with get_filing_section.
    """
    symbol = view.member(asked.symbol)
    refuse_later(view, "date_end", asked.date_end)
    wanted = (asked.document_type or "").strip().upper()
    return [
        {
            "symbol": symbol,
            "date": entry.date.isoformat(),
            "document_type": entry.document_type,
            "mda_chars": entry.mda_chars,
            "risk_chars": entry.risk_chars,
        }
        for entry in reversed(view.filings(symbol, asked.date_start, asked.date_end))
        if wanted in ("", entry.document_type)
    ]


@tool
def get_filing_section(view: MarketView, asked: FilingPage) -> SectionText | None:
    """A section of a filing from list_filings, or null if there is no such filing.

    Sections can be very long: set limit, and raise offset while has_more is true.
    """
    symbol, document_type = view.member(asked.symbol), asked.document_type.strip().upper()
    refuse_later(view, "date", asked.date)
    text = view.filing_text(symbol, asked.date, document_type, asked.section)
    if text is None:
        return None
    content = text[asked.offset : None if asked.limit is None else asked.offset + asked.limit]
    return {
        "symbol": symbol,
        "date": asked.date.isoformat(),
        "document_type": document_type,
        "section": asked.section,
        "total_chars": len(text),
        "offset": asked.offset,
        "returned_chars": len(content),
        "has_more": asked.offset + len(content) < len(text),
        "content": content,
    }
