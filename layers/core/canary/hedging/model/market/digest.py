"""A day's stories about one symbol as one bounded text, headlines first."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import accumulate, takewhile
from typing import NamedTuple

MAX_DIGEST_CHARS = 8000
_HEADLINE_CHARS = 200
_OPENING_CHARS = 500
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


class Story(NamedTuple):
    published: datetime
    headline: str
    opening: str
    symbols: int
    """How many symbols the vendor lists it under."""

    @classmethod
    def of(cls, published: datetime, headline: str, text: str, symbols: int) -> "Story":
        """Only as much is kept as a digest can use."""
        headline = _cut(headline, _HEADLINE_CHARS) or _cut(text, _HEADLINE_CHARS)
        return cls(published, headline, _cut(text, _OPENING_CHARS), symbols)


def digest(stories: Iterable[Story]) -> str:
    """Headlines take up to half of it, and the openings of the leading stories take the rest.

    Stories about few companies lead, then the latest: a market round-up says little about one.
    """
    distinct: dict[str, Story] = {}
    for story in sorted(stories, key=lambda s: (s.symbols, -s.published.timestamp(), s)):
        distinct.setdefault(story.headline.casefold(), story)
    ranked = list(distinct.values())
    lines = list(_within(MAX_DIGEST_CHARS // 2, [f"- {story.headline}" for story in ranked]))
    if len(lines) < len(ranked):
        lines.append(f"({len(ranked) - len(lines):,} more stories are left out.)")
    openings = [f"\n{story.headline}: {story.opening}" for story in ranked if story.opening]
    return "\n".join(_within(MAX_DIGEST_CHARS, [*lines, *openings]))


def _within(chars: int, lines: list[str]) -> Iterator[str]:
    ends = zip(lines, accumulate(len(line) + 1 for line in lines), strict=True)
    return (line for line, _ in takewhile(lambda pair: pair[1] <= chars, ends))


def _cut(text: str, chars: int) -> str:
    text = " ".join(_UNPRINTABLE.sub(" ", text[: 10 * chars]).split())
    return text if len(text) <= chars else f"{text[: chars - 1].rsplit(' ', 1)[0]}…"
