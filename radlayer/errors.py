"""Faults that a person or an agent can put right. Their messages are our own words and quote no mail."""


class Problem(Exception):
    """Names a cause and the way forward, in one line."""


class NotFound(Problem):
    """No message, thread, commitment or account has that name."""


class NoMailbox(Problem):
    def __str__(self) -> str:
        return "No mailbox is added yet. Run `radlayer add PATH`, or see what radlayer does with `radlayer demo`."


class Unavailable(Problem):
    """The database or the server cannot be reached at present. Trying again may work."""


class SourceFault(Problem):
    """A mailbox cannot be read at present. Nothing leaves the index because of it."""
