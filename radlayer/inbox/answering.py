"""Chooses the inbox that a call is answered from: the owner's, the demo's, or the messages passed with it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from radlayer import settings
from radlayer.inbox.arguments import Arguments, Inline, InlineMessage
from radlayer.inbox.inbox import Grant, Inbox
from radlayer.inbox.results import Answer, Mode
from radlayer.inbox.tools import Tool
from radlayer.store.store import Store

_DEMO_LOCK = threading.Lock()


@contextmanager
def demo_inbox(now: datetime, grant: Grant) -> Iterator[Inbox]:
    from radlayer.inbox import demo  # Loads the model, which answers from a real index never need.

    with _DEMO_LOCK:
        yield Inbox(demo.demo_store(now), now, Grant(grant.scopes, None, grant.is_owner), "sandbox", [demo.NOTE])


def passed_inline(arguments: Arguments) -> list[InlineMessage]:
    if isinstance(arguments, InlineMessage):
        return [arguments]
    return arguments.messages if isinstance(arguments, Inline) else []


def answer_inline(tool: Tool, arguments: Arguments, messages: list[InlineMessage], now: datetime, mode: Mode) -> Answer:
    from radlayer.inbox.inline import inline_inbox  # Loads the model.

    inbox, ids = inline_inbox(messages, now, mode)
    with inbox.store:
        single = isinstance(arguments, InlineMessage)
        return answer(tool, inbox, arguments.model_copy(update={"id": ids[-1]}) if single else arguments)


def answer(tool: Tool, inbox: Inbox, arguments: Arguments) -> Answer:
    result = tool.function(inbox, arguments)
    result.engine_mode = inbox.mode
    return result


class Local:
    """Answers from the store in a home folder, and from the demo for as long as that has no account."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self._thread = threading.local()

    @property
    def store(self) -> Store | None:
        """This thread's own connection. Merely asking creates no file."""
        if not hasattr(self._thread, "store") and Store.exists(self.home):
            self._thread.store = Store(self.home)
        return getattr(self._thread, "store", None)

    @contextmanager
    def inbox(self, grant: Grant) -> Iterator[Inbox]:
        store = self.store
        now = settings.now(store.lessons.setting("zone") if store else "")
        inbox = Inbox(store, now, grant) if store else None
        if inbox and (inbox.accounts or grant.accounts is not None):
            with inbox.store.index.reading():
                yield inbox
        else:
            with demo_inbox(now, grant) as demo:
                yield demo

    def call(self, tool: Tool, arguments: Arguments, grant: Grant) -> Answer:
        if messages := passed_inline(arguments):
            now = settings.now(self.store.lessons.setting("zone") if self.store else "")
            return answer_inline(tool, arguments, messages, now, "local")
        with self.inbox(grant) as inbox:
            return answer(tool, inbox, arguments)
