"""Work that a real process does once, or that throwaway stores do not need."""

import os
import queue
import sqlite3
from contextlib import contextmanager, suppress
from functools import cache, lru_cache, partial

import botocore.client
import botocore.hooks
import botocore.session

from canary.common.store.folder import FolderStore


def skip_waiting_for_the_disk(patch):
    """What a killed process leaves is tested in processes of their own, which do wait."""

    class Unsynced(sqlite3.Connection):
        def execute(self, sql, *values):
            if sql == "BEGIN IMMEDIATE":
                super().execute("PRAGMA synchronous = OFF")
            return super().execute(sql, *values)

    patch.setattr(os, "fsync", lambda descriptor: None)
    patch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Unsynced))


def keep_the_index_open(patch):
    """Opening it is most of a read. A file that anything else has touched is opened anew."""
    connect, idle = FolderStore._connect, queue.SimpleQueue()

    def stamp(path):
        with suppress(OSError):
            found = path.stat()
            return path, found.st_ino, found.st_ctime_ns, found.st_size

    @contextmanager
    def reuse(store):
        db = None
        with suppress(queue.Empty):
            db, left_at = idle.get_nowait()
            if left_at is None or left_at != stamp(store._index):
                db = db.close()
        db = db or connect(store).thing
        try:
            yield db
            db.rollback()
            db.execute("PRAGMA shrink_memory")  # so that every page is read from the file again
        except BaseException:
            db.close()
            raise
        idle.put((db, stamp(store._index)))

    patch.setattr(sqlite3, "connect", partial(sqlite3.connect, check_same_thread=False))
    patch.setattr(FolderStore, "_connect", reuse)


def build_each_command_once(patch):
    """`canary` itself is built each time, as running a command changes its table."""
    from canary.cli import root

    patch.setattr(root, "load_command", cache(root.load_command))


def load_each_aws_model_once(patch):
    """moto starts a new session for each test, which would parse megabytes of JSON again."""
    patch.setattr(botocore.session, "create_loader", cache(botocore.session.create_loader))


def work_out_aws_names_once(patch):
    """Each session and each client would rename and inspect the same hundreds of handlers."""
    hooks = botocore.hooks
    rename = cache(hooks.EventAliaser(None)._alias_event_name)
    patch.setattr(hooks.EventAliaser, "_alias_event_name", staticmethod(rename))
    patch.setattr(hooks, "accepts_kwargs", lru_cache(1000)(hooks.accepts_kwargs))


def make_each_aws_method_once(patch):
    """Each client would make the hundreds of methods of its service anew."""
    make, made = botocore.client.ClientCreator._create_methods, {}

    def methods(creator, model):
        if model.service_name not in made:
            made[model.service_name] = make(creator, model)
        return dict(made[model.service_name])

    patch.setattr(botocore.client.ClientCreator, "_create_methods", methods)
