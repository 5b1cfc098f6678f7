"""The command line. Each command imports what it needs as it runs, so that the quick ones start quickly."""

import gc
import os
import sqlite3
import sys

from radlayer.errors import Problem


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our arrays are small, and the workers already fill the cores.
    gc.set_threshold(100_000)
    from radlayer.cli import asking, mailboxes, serving, teaching  # noqa: F401 (they register their commands)
    from radlayer.cli.app import app
    from radlayer.cli.plain import printable

    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="radlayer")
    except (Problem, sqlite3.DatabaseError, OSError) as error:
        sys.exit(f"radlayer: {printable(_explained(error))}")


def _explained(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'}: {error.strerror or error}."
    return str(error) if isinstance(error, Problem) else f"The index cannot be used: {error}."
