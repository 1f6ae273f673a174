"""What clean-up removed from a folder, kept for as long as the bucket keeps old versions."""

import secrets
import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from canary.common.files.atomic import make_private_folder, write_atomically

KEPT_FOR = timedelta(days=35)
_DAYS = "[12][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]"


class Removed:
    """A folder for each day. Each removal draws a ticket, which the index notes too: an index
    with another ticket is a restored one, and may need what was removed since."""

    def __init__(self, root: Path, objects: Path) -> None:
        self._root, self._objects = root, objects
        self._ticket = root / "ticket"

    def is_unknown_to(self, ticket: int) -> bool:
        try:
            return self._ticket.read_bytes() != b"%d" % ticket
        except FileNotFoundError:
            return False

    def take(self, path: Path) -> int:
        target = self._root / _today() / path.relative_to(self._objects)
        make_private_folder(target.parent)
        ticket = 1 + secrets.randbelow(2**31 - 1)
        write_atomically(self._ticket, b"%d" % ticket)
        with suppress(FileNotFoundError):
            path.replace(target)
        return ticket

    def bring_back(self) -> None:
        for day in sorted(self._root.glob(_DAYS), reverse=True):
            for path in [each for each in day.rglob("*") if each.is_file()]:
                if not (target := self._objects / path.relative_to(day)).exists():
                    make_private_folder(target.parent)
                    path.replace(target)
        self._ticket.unlink()

    def expire(self) -> None:
        """Age is counted to the last day of use before today, so one wrong date empties nothing."""
        if not (days := sorted(day.name for day in self._root.glob(_DAYS))):
            return
        today = _today()
        make_private_folder(self._root / today)
        if earlier := [day for day in days if day < today]:
            limit = (datetime.fromisoformat(earlier[-1]) - KEPT_FOR).date().isoformat()
            for day in (day for day in earlier if day < limit):
                shutil.rmtree(self._root / day, ignore_errors=True)


def _today() -> str:
    return datetime.now(UTC).date().isoformat()
