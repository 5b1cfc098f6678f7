"""Keeps every owner's mailboxes fresh. Any number of processes may do so: the store's locks share out the work."""

import os
import random
import sqlite3
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from radlayer.errors import Problem
from radlayer.store.queries import Queries
from radlayer.store.store import Store
from radlayer.store.stores import Stores

PAUSE = 1
RETRY = 120
"""After a fault. Trying a wrong password often can lock an account."""


def watch(stores: Stores, owners: Callable[[], list[str]], report: Callable[[str], None], interval: int) -> None:
    """Runs until the process ends. An account that another process holds is tried each second, to take over at once."""
    failures: dict[tuple[str, str], float] = {}
    last_fault = ""
    while True:
        busy = False
        try:
            names = owners()
            for name in random.sample(names, len(names)):
                if store := stores.find(name):
                    busy |= _round(store, failures, interval, report)
            last_fault = ""
        except (Problem, sqlite3.Error, OSError) as error:
            fault = (
                str(error) if isinstance(error, Problem) else f"The index cannot be written ({type(error).__name__})."
            )
            if fault != last_fault:
                report(last_fault := fault)
        time.sleep(0 if busy else PAUSE)


def _round(store: Store, failures: dict[tuple[str, str], float], interval: int, report: Callable[[str], None]) -> bool:
    """Returns whether work is left over."""
    for account in store.lessons.accounts():
        finished, fault, remaining, _ = Queries(store.index).syncs().get(account.name, (0, "", 0, 0))
        key, now = (store.owner, account.name), time.time()
        failed_here = finished < failures.get(key, 0) > now - RETRY
        if failed_here or (not fault and not remaining and now - finished < interval):
            continue
        from radlayer.accounts import registry  # Not before there is something to sync.
        from radlayer.accounts.vault import Locked

        try:
            outcomes = registry.sync_all(store, only=[account], wait=False)
        except Locked:
            failures[key] = now
            continue
        for name, read, fault in outcomes:
            if fault:
                failures[key] = now
            if read or fault:
                report(f"{name}: {fault or f'read {read:,} new.'}")
    if not store.lessons.setting("semantic"):
        return False
    from radlayer.engine.embedding import embed

    with store.index.claim("meanings", wait=False) as claimed:
        return claimed and embed(store, 10)


@contextmanager
def in_background(*arguments: str) -> Iterator[None]:
    """Watch in a child process, so that no sync holds up an answer. It ends when its input closes, as ours does."""
    command = [sys.executable, "-m", "radlayer", *arguments, "sync", "--watch", "--attached"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL):
        yield


def end_with_input() -> None:
    def wait() -> None:
        os.read(0, 1)
        os._exit(0)

    if hasattr(os, "nice"):
        os.nice(10)
    threading.Thread(target=wait, daemon=True).start()
