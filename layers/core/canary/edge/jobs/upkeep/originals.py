"""Making evidence again from the kept files, without trusting anything derived from them."""

from collections.abc import Sequence

from canary.common.errors import BadInput, Unreadable
from canary.common.store.base import Store
from canary.common.store.originals import Original, all_originals
from canary.edge.jobs.imports.uploads import kept_document
from canary.edge.model.evidence import ROW_TYPES, Evidence
from canary.edge.review.evidence.merge import fold
from canary.edge.statements.files import READING, read_file
from canary.edge.store.accounts import Account, AccountKeys, Catalog, read_catalog, with_catalog
from canary.edge.store.evidence import Loaded, put_evidence

_UNFOLDED_ROWS = 200_000


class Rereader:
    """Parses a file once, however many accounts it holds."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._keys = AccountKeys.made_in(store)
        self._waiting: dict[tuple[str, int, str], Evidence] = {}
        self._listed_at: dict[str, Account] = {}
        self._originals: dict[str, list[Original]] = {}

    def originals_of(self, account: Account) -> list[Original]:
        """One listing serves every account that has not changed since just before it."""
        if self._listed_at.get(account.key) != account:
            self._listed_at, self._originals = read_catalog(self._store).known, {}
            for original in all_originals(self._store):
                for key in original.accounts:
                    self._originals.setdefault(key, []).append(original)
        return self._originals.get(account.key, [])

    def evidence(self, account: Account, originals: Sequence[Original]) -> Evidence:
        # Folding after each file takes quadratic time, and only at the end too much memory.
        parts: list[Evidence] = []
        room = _UNFOLDED_ROWS
        for original in (each for each in originals if account.key in each.accounts):
            parts.append(self._part(account, original))
            room -= _size(parts[-1])
            if room < 0 and parts[1:]:
                parts = [fold(parts)]
                room = max(_UNFOLDED_ROWS, 2 * _size(parts[0]))
        return parts[0] if len(parts) == 1 else fold(parts)

    def replace_evidence(self, key: str, loaded: Loaded | None = None) -> None:
        def attempt(catalog: Catalog) -> None:
            account = catalog.known[key]
            evidence = self.evidence(account, self.originals_of(account))
            tables = put_evidence(self._store, evidence, loaded)
            revision = account.revision + 1
            self._store.commit(account.put(evidence=tables, revision=revision, reading=READING))

        with_catalog(self._store, attempt)

    def _part(self, account: Account, original: Original) -> Evidence:
        file = original.digest, original.version
        if (*file, account.key) not in self._waiting:
            chunks = kept_document(self._store, original).chunks
            name = f"The statement kept as {original.object_key}"
            try:
                reading = read_file(name, chunks, original.date_format, original.encoding)
            except BadInput as error:
                raise Unreadable(error.message) from None
            for number, part in reading.accounts.items():
                self._waiting[*file, self._keys.key(number)] = part
        return self._waiting.pop((*file, account.key), Evidence())


def refold(store: Store) -> None:
    """Makes every account's evidence again from the originals."""
    rereader = Rereader(store)
    for account in read_catalog(store).accounts:
        rereader.replace_evidence(account.key)


def reread_outdated(store: Store, loaded: Loaded | None = None) -> list[str]:
    """After an upgrade, takes from the originals what older readers passed over.

    An account with an unreadable original keeps its evidence, and gets a warning.
    """
    outdated = [each for each in read_catalog(store).accounts if each.reading < READING]
    if not outdated:
        return []
    rereader, warnings = Rereader(store), []
    for account in outdated:
        try:
            rereader.replace_evidence(account.key, loaded)
        except Unreadable as error:
            warnings.append(f"{account.masked} lacks what this version reads. {error.message}")
    return warnings


def _size(evidence: Evidence) -> int:
    return sum(len(getattr(evidence, section)) for section in ROW_TYPES)
