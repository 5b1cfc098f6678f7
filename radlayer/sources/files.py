"""Mail on disk: an mbox, a Maildir, single messages, or a tree of any of these."""

import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from radlayer.errors import SourceFault
from radlayer.sources.changes import Change, Checkpoint, Copy, Estimate, Filing, Known, Notice, vanished
from radlayer.sources.folders import place_of
from radlayer.sources.loading import UNREADABLE, unreadable
from radlayer.sources.maildir import BOXES, maildir_changes
from radlayer.sources.mbox import mbox_changes, opened
from radlayer.verdict import Place

MESSAGE_SUFFIXES = (".eml", ".emlx", ".msg")

_MBOX = re.compile(rb"(?:\xef\xbb\xbf)?\s*From (?! *:)")
_FIELD = re.compile(rb"(?im)^(?:from|to|date|subject|received|message-id|content-type) *:")
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*[\w-]+ *:")
_REFUSED = {
    b"!BDN": "is an Outlook PST or OST file. Convert it with `readpst -r` and add the folder that this makes",
    b"PK\x03\x04": "is a zip archive. Unpack it and add the mbox or the folder inside",
    b"\xff\xfe": "is UTF-16 text, which no mail program exports. Export the mail again as mbox or .eml",
}


class Files:
    remote = False

    def __init__(self, root: Path) -> None:
        self.root = root

    def changes(self, known: Known) -> Iterator[Change]:
        cursors, present, faults = known.cursors(), set(), list[Notice]()
        found = [(self._place(path, form), path, form, names) for path, form, names in self._folders(faults)]
        for place, path, form, names in sorted(found, key=lambda folder: -folder[0]):
            folder = path.relative_to(self.root).as_posix().encode(errors="replace").decode()
            present.add(folder)
            try:
                if form == "mbox":
                    yield from mbox_changes(path, folder, place, known, cursors.get(folder, ""))
                elif form == "maildir":
                    yield from maildir_changes(path, folder, place, known, cursors.get(folder, ""))
                else:
                    yield from _file_changes(names, folder, place if path.is_dir() else Place.MAIL, known)
            except (OSError, EOFError, zlib.error) as error:
                faults.append(unreadable(path, error))
        if faults:
            yield from faults
            raise SourceFault(UNREADABLE)
        if not present:
            raise SourceFault(f"{self.root} holds no mail. radlayer reads mbox, Maildir, .eml, .emlx and .msg.")
        yield from vanished(known, present)

    def _place(self, path: Path, form: str) -> Place:
        """Maildir++ writes the folder Archive/2020 as `.Archive.2020`."""
        names = path.relative_to(self.root).parts or [self.root.name]
        return place_of(_shown(level) for name in names for level in (name.split(".") if form == "maildir" else [name]))

    def _folders(self, faults: list[Notice]) -> Iterator[tuple[Path, Literal["mbox", "maildir", "files"], list[Path]]]:
        try:
            if not self.root.is_dir():
                yield self.root, "mbox" if _form(self.root, alone=True) == "mbox" else "files", [self.root]
                return
        except (OSError, EOFError, zlib.error) as error:
            raise SourceFault(_fault(self.root, error)) from error
        for top, folders, names in os.walk(
            self.root, onerror=lambda error: faults.append(unreadable(error.filename, error))
        ):
            here, messages = Path(top), []
            if "cur" in folders or {"new", "tmp"} <= set(folders):
                folders[:] = [name for name in folders if name not in (*BOXES, "tmp")]
                yield here, "maildir", []
                names = [name for name in names if name.lower().endswith((".mbox", ".gz"))]
            ignored = ("__MACOSX", ".git", ".notmuch", "Attachments" if "Messages" in folders else "")  # Apple Mail's.
            folders[:] = sorted(name for name in folders if name not in ignored)
            for path in (here / name for name in sorted(names) if not name.startswith(".")):
                try:
                    form = _form(path, alone=False)
                except (OSError, EOFError, zlib.error) as error:
                    faults.append(unreadable(path, error))
                    continue
                if form == "mbox":
                    yield path, "mbox", []
                elif form:
                    messages.append(path)
            if messages:
                yield here, "files", messages


def _form(path: Path, *, alone: bool) -> Literal["mbox", "message", None]:
    """A file that was named alone must be mail. In a folder, other files are passed over."""
    named = path.suffix.lower() in MESSAGE_SUFFIXES
    if not alone and (named or not path.is_file()):
        return "message" if named and path.is_file() else None
    with opened(path) as stream:
        opening = stream.read(8192)
    for magic, advice in _REFUSED.items():
        if alone and opening.startswith(magic):
            raise SourceFault(f"{path} {advice}.")
    if named:
        return "message"
    if _MBOX.match(opening) and _FIELD.search(opening):
        return "mbox"
    if _HEADER.match(opening) and len(_FIELD.findall(opening)) > (not alone):
        return "message"
    if not opening.strip():
        return "mbox" if alone or path.suffix.lower() in ("", ".mbox") else None
    if alone:
        raise SourceFault(
            f"{path} is not mail. radlayer reads mbox, Maildir, .eml, .emlx and .msg; unpack archives first."
        )
    return None


def _fault(root: Path, error: BaseException) -> str:
    if isinstance(error, FileNotFoundError):
        return f"{root} does not exist. Check the path, or reconnect its drive."
    return f"{root}: {unreadable(root, error).text}"


def _shown(name: str) -> str:
    """Dovecot keeps folder names in IMAP's modified UTF-7."""
    if "&" in name:
        from imapclient import imap_utf7

        with suppress(ValueError):
            return str(imap_utf7.decode(name.encode()))
    return name


def _file_changes(paths: list[Path], folder: str, place: Place, known: Known) -> Iterator[Change]:
    filings = known.filings(folder)
    keys = {f"{path.name!a} {(stat := path.stat()).st_size} {stat.st_mtime_ns}": path for path in paths}
    yield Estimate(len(keys.keys() - filings.keys()))
    for key, path in keys.items():
        if key not in filings:
            yield Copy(folder, key, Filing(place), str(path))
    yield Checkpoint(folder, place, "", tuple(filings.keys() - keys.keys()))
