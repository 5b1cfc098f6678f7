"""Commands that add, remove and read mailboxes."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from radlayer.cli.app import app, opened
from radlayer.cli.plain import printable


@app.command()
def add(
    source: Annotated[str, typer.Argument(help="An mbox, a Maildir, a message, or a folder of these.")],
    me: Annotated[
        list[str] | None, typer.Option(help="Your address. Repeat it for each. Inferred if left out.")
    ] = None,
    name: Annotated[str, typer.Option(help="What to call the account.")] = "",
) -> None:
    """Register a mailbox."""
    from radlayer import accounts

    with opened(create=True) as store:
        account, inferred = accounts.add(store, source, me or [], name)
    print(f"Added {account.name}.")
    if inferred:
        print(
            printable(
                f"Inferred the owner: {', '.join(account.addresses)}. If that is wrong, add it again with --me=ADDRESS."
            )
        )
    print("Next, run `radlayer sync`.")


@app.command()
def remove(name: Annotated[str, typer.Argument(help="The account, as `radlayer status` names it.")]) -> None:
    """Forget a mailbox and all that was learned from it. The mailbox itself is not touched."""
    from radlayer import accounts

    with opened() as store:
        account = accounts.named(store, name)
        accounts.remove(store, account)
    print(f"Removed {account.name} and its mail from radlayer.")


@app.command()
def sync() -> None:
    """Bring the index and all judgements up to date."""
    from radlayer import accounts

    started = time.monotonic()
    with opened() as store, progress_bar() as progress:
        outcomes = accounts.sync_all(store, progress)
    for account, read, fault in outcomes:
        if read or not fault:
            print(f"{account}: read {read:,} new {'message' if read == 1 else 'messages'}.")
        if fault:
            print(printable(f"radlayer: {account}: {fault} Its indexed mail is kept."), file=sys.stderr)
    if any(outcome.fault for outcome in outcomes):
        raise typer.Exit(1)
    print(f"Up to date in {time.monotonic() - started:.1f} s. Try `radlayer today`.")


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
    )
    # No refresh thread: the workers may be forked while it holds a lock.
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("Looking for mail", total=None)
        yield lambda doing, done, total: bar.update(
            task, description=doing, completed=done, total=total if total >= done else None, refresh=True
        )
