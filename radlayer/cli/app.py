"""The `radlayer` command itself, and what its commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from radlayer import __version__, settings
from radlayer.errors import Problem

if TYPE_CHECKING:
    from radlayer.store.store import Store

NO_MAILBOX = "No mailbox is added yet. Run `radlayer add PATH`, or see what radlayer does with `radlayer demo`."

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

Json = Annotated[bool, typer.Option("--json", help="Print what the MCP tool would return.")]


@app.callback(invoke_without_command=True)
def radlayer(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Triage your mail, track who owes what, and hold risky mail for a human. radlayer never sends or changes mail."""
    if version:
        print(__version__)
        raise typer.Exit
    if context.invoked_subcommand is None and sys.stdin.isatty():
        print(context.get_help())
    elif context.invoked_subcommand is None:
        from radlayer.cli.serving import mcp

        mcp()


@contextmanager
def opened(*, create: bool = False) -> Iterator["Store"]:
    from radlayer.store.store import Store

    if not create and not Store.exists(settings.home()):
        raise Problem(NO_MAILBOX)
    with Store(settings.home()) as store:
        if not create and not store.lessons.accounts():
            raise Problem(NO_MAILBOX)
        yield store
