"""Runs one job, and kills its own process at the job's nth write: `victim FOLDER JOB`.

Forks once for each write, so that the imports are paid for once. FOLDER/n is what was left.
"""

import os
import signal
import sys
from itertools import count
from pathlib import Path

from canary.common.store import folder
from tests.faults.desk import JOBS
from tests.faults.harness import copy_of


def die_at(number):
    steps, apply = count(), folder.FolderStore._apply

    def due():
        return next(steps) == number

    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    def sync(descriptor):
        """Called on a draft before it gets its name, and on its folder after that."""
        if due():
            if not os.path.isdir(descriptor):  # noqa: PTH112 (a descriptor has no Path)
                os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)
            die()

    def apply_and_spill(store, index, write):
        """With next to no cache, SQLite changes the file itself before the transaction ends."""
        apply(store, index, write)
        if due():
            index.execute("PRAGMA cache_size = 1")
            index.execute("INSERT INTO items VALUES ('half', 'done', 1, 1, zeroblob(200000))")
            die()

    os.fsync, folder.FolderStore._apply = sync, apply_and_spill


def main(root, job):
    for number in count():
        store = copy_of(folder.FolderStore(root / "start"), root / str(number))
        if (child := os.fork()) == 0:
            die_at(number)
            JOBS[job](store)
            os._exit(0)
        if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
            print(number)
            sys.exit(status)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
