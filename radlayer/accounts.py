"""Adding and removing mailboxes."""

import re
from pathlib import Path
from typing import NamedTuple

from radlayer import settings
from radlayer.engine.sync import Outcome, Progress, sync
from radlayer.errors import NotFound, Problem
from radlayer.mail.headers import addresses
from radlayer.sources.changes import Source
from radlayer.sources.files import Files
from radlayer.sources.inference import infer_addresses, infer_names, sample
from radlayer.store import upkeep
from radlayer.store.lessons import Account
from radlayer.store.store import Store

_NAME = re.compile(r"\w[\w.@ -]{0,59}")


class Added(NamedTuple):
    account: Account
    inferred: bool


def source_of(account: Account) -> Source:
    return Files(Path(account.source))


def add(store: Store, source: str, me: list[str], name: str = "") -> Added:
    """Adding a source again updates its addresses."""
    source = str(Path(source).expanduser().resolve())
    given = [address for value in me for address, _ in addresses(value.strip())]
    if len(given) < len(me) or not all(re.fullmatch(r"[^@\s]+@[^@\s]+", address) for address in given):
        raise Problem("--me takes an email address, such as --me=ann@example.com.")
    name = _name(store, source, name)
    sampled = sample(source_of(Account(name, source, given)), 300 if given else 20_000)
    if not sampled and Path(source).is_file():
        raise Problem(f"{source} is empty. Export the mail again, and check that the export finished.")
    own = given or infer_addresses(sampled)
    if not own:
        raise Problem("radlayer cannot tell whose mail this is. Add it again with --me=ADDRESS.")
    account = Account(name, source, list(dict.fromkeys(own)), infer_names(sampled, own))
    store.lessons.save_account(account)
    if not store.lessons.setting("zone"):
        store.lessons.set("zone", settings.system_zone())
    return Added(account, inferred=not given)


def _name(store: Store, source: str, wanted: str) -> str:
    taken = {account.name: account.source for account in store.lessons.accounts()}
    if present := next((name for name in taken if taken[name] == source), ""):
        if wanted and wanted != present:
            raise Problem(f"That source is already added as {present}.")
        return present
    if wanted and not _NAME.fullmatch(wanted):
        raise Problem("--name takes up to 60 letters, digits, spaces, dots and dashes.")
    if wanted in taken:
        raise Problem(f"Another account is named {wanted}. Choose another --name, or remove that one first.")
    stem = (
        wanted
        or re.sub(r"[^\w.@-]+", "-", re.sub(r"(?i)(\.(mbox|gz|eml))+$", "", Path(source).name)).strip("-.")[:50]
        or "mail"
    )
    return next(name for name in (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 3))) if name not in taken)


def named(store: Store, name: str) -> Account:
    accounts = store.lessons.accounts()
    for account in accounts:
        if name in (account.name, account.source) or str(Path(name).expanduser().resolve()) == account.source:
            return account
    raise NotFound(f"No account has that name. There are: {', '.join(account.name for account in accounts) or 'none'}.")


def remove(store: Store, account: Account) -> None:
    """The source itself is not touched."""
    with store.claim(account.name, wait=True), store.index.writing():
        upkeep.erase_account(store.index, store.words, account.name)
        store.lessons.remove_account(account.name)
    sync(store, [])
    store.compact()


def sync_all(store: Store, progress: Progress) -> list[Outcome]:
    return sync(store, [(account, source_of(account)) for account in store.lessons.accounts()], progress)
