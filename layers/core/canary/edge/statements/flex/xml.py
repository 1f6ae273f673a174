"""Streams a file's bytes through lxml, however an editor or a browser saved them."""

import re
from collections.abc import Collection
from itertools import chain
from typing import Any

from lxml import etree

from canary.common.errors import BadInput
from canary.common.files.text import Decoded
from canary.edge.statements.flex.repeats import Repeats

_BROWSER_NOTICE = re.compile(r"This XML file does not appear[^<]*")
_DECLARATION = re.compile(r"<\?xml[^>]*\?>")
_ERROR_CODE = re.compile(r"<ErrorCode>\s*([^<\s]{1,10})")


def parse(text: Decoded, target: Any, wanted: Collection[str] | None = None) -> None:
    """Calls the target as lxml does. No tree is built and nothing is fetched.

    With `wanted`, runs of like rows reach its `rows` method instead, with those attributes only.
    """
    repeats = None if wanted is None else Repeats(target, wanted)
    target = repeats or target
    # "internal" rather than False, which would garble &amp; for a target. A DOCTYPE is refused.
    parser = etree.XMLParser(target=target, resolve_entities="internal", no_network=True)

    def feed(block: str) -> None:
        parser.feed(block.encode())

    blocks = iter(text)
    try:
        for block in chain([_opening(next(blocks, ""))], blocks):
            if repeats:
                repeats.feed(block, feed)
            else:
                feed(block)
        parser.close()
    except etree.XMLSyntaxError as error:
        raise BadInput(
            f"it is not well-formed XML ({error.msg.strip()}). If it was cut short, get it again."
        ) from None


def _opening(head: str) -> str:
    """Drops what stands before the root: its declared encoding no longer holds."""
    for preface in (_BROWSER_NOTICE, _DECLARATION):
        bare = head.lstrip()
        if found := preface.match(bare):
            head = "\n" * head.count("\n", 0, len(head) - len(bare)) + bare[found.end() :]
    bare = head.lstrip()
    if bare.startswith("<FlexStatementResponse"):
        code = _ERROR_CODE.search(bare)
        raise BadInput(
            f"it is {f'an error reply (code {code[1]})' if code else 'a reply'} of the Flex Web "
            "Service, not a statement. Download the statement again."
        )
    if not bare.startswith("<"):
        raise BadInput(_what_it_seems(bare))
    return head


def _what_it_seems(head: str) -> str:
    if not head:
        return "it is empty."
    if head.startswith(("{", "[")):
        seems = "JSON"
    elif "\0" in head[:1000]:
        seems = "a binary file"
    elif any(mark in head.partition("\n")[0] for mark in ",;|\t"):
        seems = "CSV"
    else:
        seems = "plain text"
    return (
        f"it seems to be {seems}, and is neither an Activity Statement CSV nor a Flex statement in "
        "XML. Price files go to `canary prices import`."
    )
