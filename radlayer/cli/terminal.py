"""Lays a view out in a terminal. Everything goes through `Text`, which reads no markup."""

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from radlayer.cli.plain import printable
from radlayer.views.layout import Item, View

_TONES = {"plain": "cyan", "urgent": "red", "held": "yellow", "alarm": "bold white on red"}


def show(view: View) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    console.width = min(console.width, 120) if console.is_terminal else 120
    with console.capture() as capture:
        if view.title:
            console.print(_text(view.title, "bold"))
        for section in view.sections:
            if section.title and (section.items or section.empty):
                console.print(Text("\n") + _text(section.title, "bold underline"))
            for item in section.items:
                _show_item(console, item)
            if section.empty and not section.items:
                console.print(Padding(_text(section.empty, "dim"), (0, 0, 0, 2), expand=False))
        console.print()
        for line in view.footer:
            console.print(_text(line, "dim"))
    print("\n".join(line.rstrip() for line in capture.get().split("\n")), end="")


def _text(line: str, style: str = "") -> Text:
    return Text(printable(line).replace("\n", " "), style)


def _show_item(console: Console, item: Item) -> None:
    head = Text.assemble(("● ", _TONES[item.tone].rpartition(" ")[2]), _text(item.title, "bold"))
    for tag in item.tags:
        head += Text("  ") + _text(
            f"[{tag}]", _TONES["alarm" if tag.isupper() else "urgent" if tag == "overdue" else "held"]
        )
    console.print(head)
    note = " · ".join(filter(None, [item.note, item.id]))
    for line in [*map(_text, item.lines), _text(note, "dim")]:
        if line:
            console.print(Padding(line, (0, 0, 0, 2), expand=False))
    if item.body:  # The bar keeps a body from passing itself off as our own lines.
        console.print()
        for line in Text(printable(item.body)).wrap(console, console.width - 4):
            console.print(Text.assemble(("  │ ", "dim"), line), soft_wrap=True)
        console.print()
