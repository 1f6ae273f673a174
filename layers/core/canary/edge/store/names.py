"""Which accounts a name means. No answer and no error repeats the name, which may be a number."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

from canary.common.figures import counted
from canary.common.store.base import Store
from canary.edge.model.reporting import AccountChoice
from canary.edge.store.accounts import Account, AccountKeys

_SHOWN = 3
"""The characters at the end of a masked number."""
_DIGITS = (6, 7, 8)


def named(store: Store, name: str | None, accounts: Sequence[Account]) -> list[Account]:
    """By key or masked number, else by whole number or alias, else by last digits."""
    found = [each for each in accounts if name in (None, each.key, each.masked)]
    if found or not name or not accounts:
        return found
    keys, text = AccountKeys.held_in(store), name.strip().upper()
    number, alias = keys.key(text), keys.alias_key(name)
    found = [e for e in accounts if text == e.masked or number == e.key or alias == e.alias_key]
    if found or not re.fullmatch("[0-9]{1,8}", text):
        return found
    alike = [each for each in accounts if each.masked.endswith(text[-_SHOWN:])]
    if len(text) <= _SHOWN:
        return alike
    return [each for each in alike if each.key in map(keys.key, _numbers(each, text))]


def _numbers(account: Account, last_digits: str) -> Iterator[str]:
    """A number is kept only as its key, so each one that would end so is tried."""
    lengths = (count - len(last_digits) for count in _DIGITS if count >= len(last_digits))
    for length, letters in product(lengths, (account.masked[0], account.masked[0] + "U")):
        for digits in product("0123456789", repeat=length):
            yield letters + "".join(digits) + last_digits


def short_names(accounts: Sequence[Account]) -> dict[str, str]:
    """By key, what a row of all accounts together calls each."""
    alike = Counter(each.masked for each in accounts)
    return {e.key: e.masked + (f" …{e.key[-4:]}" if alike[e.masked] > 1 else "") for e in accounts}


def choices_of(accounts: Sequence[Account]) -> list[AccountChoice]:
    """Of two that end alike, the owner will know each by its trading."""
    names, choices = short_names(accounts), []
    for each in accounts:
        label, held = names[each.key], each.snapshot
        if held and label != each.masked:
            label += f" ({counted(held.trade_changes, 'change')} to {held.as_of})"
        choices.append(AccountChoice(key=each.key, masked=each.masked, label=label))
    return choices
