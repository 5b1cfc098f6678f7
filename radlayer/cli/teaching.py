"""Commands by which the owner teaches radlayer."""

import sys
from typing import Annotated

import typer

from radlayer import settings
from radlayer.cli.app import app, opened
from radlayer.cli.asking import owners_inbox
from radlayer.cli.plain import printable

Undo = Annotated[bool, typer.Option("--undo", help="Take the mark back.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask for confirmation.")]

_SENDER = "An address, a domain, or a message's id."
_ADDRESS = "An address, or a message's id."
_MESSAGE = "A message's id."
_EITHER = "A commitment's id, or that of a thread or one of its messages."
_COMMITMENT = "A commitment's id."

# Each mark's command: what it takes, what it does, and what to ask first.
_MARKS = {
    "vip": (_SENDER, "Raise a sender's mail, as long as it is really theirs.", ""),
    "mute": (_SENDER, "Bury a sender's mail. Fraud alarms still show.", ""),
    "delegate": (_ADDRESS, "Count somebody's replies as yours.", ""),
    "up": (_MESSAGE, "Raise one message.", ""),
    "down": (_MESSAGE, "Lower one message.", ""),
    "done": (_EITHER, "Close a commitment, or set a thread aside until new mail comes.", ""),
    "dismiss": (_COMMITMENT, "Say that something is no commitment.", ""),
    "trust": (_ADDRESS, "Treat an address as known.", "Have you checked, other than by mail, who is behind {}?"),
    "confirm": (
        _MESSAGE,
        "Accept the bank details in a message as its sender's.",
        "Have you confirmed {} by phone, on a number that you already had?",
    ),
    "release": (
        _MESSAGE,
        "Take a message off the held list, and let agents read it.",
        "Have you read {}, and may agents read it too?",
    ),
    "fraud": (_MESSAGE, "Mark a message as fraud.", ""),
}
_DATED = {
    "snooze": (_EITHER, "Set a commitment or a thread aside until a day."),
    "due": (_COMMITMENT, "Give a commitment a due date, or change it."),
}


def _apply(name: str, target: str, when: str = "", *, undo: bool, question: str = "") -> None:
    from radlayer.store.lessons import MarkKind
    from radlayer.teaching import marks
    from radlayer.views.phrases import described

    with owners_inbox() as inbox:
        kind = MarkKind(name)
        if undo:
            marks.undo(inbox, kind, target)
            print(f"Took back the {name} mark.")
            return
        if question and sys.stdin.isatty():
            names = ", ".join(described(kind, key) for key in marks.keys(inbox, kind, target))
            typer.confirm(printable(question.format(names)), abort=True)
        for mark in marks.teach(inbox, kind, target, when):
            print(
                printable(f"Marked {name}: {described(kind, mark.key)} {mark.value}".strip())
                + ". Add --undo to take it back."
            )


def _register(name: str, takes: str, does: str, question: str | None) -> None:
    target_type = Annotated[str, typer.Argument(help=takes)]

    def plain(target: target_type, undo: Undo = False) -> None:
        _apply(name, target, undo=undo)

    def guarded(target: target_type, undo: Undo = False, yes: Yes = False) -> None:
        _apply(name, target, undo=undo, question="" if yes else question or "")

    def dated(
        target: target_type,
        day: Annotated[str, typer.Argument(help="A date, a weekday, or a span such as 3d.")] = "",
        undo: Undo = False,
    ) -> None:
        _apply(name, target, day, undo=undo)

    app.command(name, help=does)(dated if question is None else guarded if question else plain)


for _name, _terms in _MARKS.items():
    _register(_name, *_terms)
for _name, _dated_terms in _DATED.items():
    _register(_name, *_dated_terms, None)


@app.command()
def threshold(
    value: Annotated[int | None, typer.Argument(min=1, max=100, help="The least priority for Right Now.")] = None,
    undo: Undo = False,
) -> None:
    """Show or set how much it takes to enter Right Now."""
    from radlayer.inbox.ranks import THRESHOLD

    with opened() as store:
        if value or undo:
            store.lessons.set("threshold", "" if undo else str(value))
        print(f"Right Now takes a priority of {store.lessons.setting('threshold') or THRESHOLD} or more.")


@app.command()
def timezone(name: Annotated[str, typer.Argument(help="Such as Europe/Berlin.")] = "") -> None:
    """Show or set your time zone."""
    with opened() as store:
        if name:
            store.lessons.set("zone", str(settings.zone_named(name)))
        print(store.lessons.setting("zone"))


@app.command("marks")
def list_marks() -> None:
    """List all that you have taught radlayer."""
    from radlayer.views.phrases import described

    with opened() as store:
        lines = [
            f"{m.kind.value:10}{described(m.kind, m.key)} {m.value}".strip()
            for kind in store.lessons.marks().values()
            for m in kind.values()
        ]
        if value := store.lessons.setting("threshold"):
            lines.append(f"threshold {value}")
    print(printable("\n".join(lines)) or "No marks yet. Try `radlayer vip ADDRESS` or `radlayer mute DOMAIN`.")
