"""Whether a domain imitates another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Literal

import disarm

Likeness = Literal["spelling", "suffix", "words"]

_SHAPES = (("rn", "m"), ("vv", "w"), ("cl", "d"), ("1", "l"), ("i", "l"), ("0", "o"), ("5", "s"), ("3", "e"), ("-", ""))


@lru_cache(maxsize=65536)
def skeleton(label: str) -> str:
    """One spelling for all that look the same at a glance."""
    if label.startswith("xn--"):
        with suppress(UnicodeError):
            label = label[4:].encode().decode("punycode")
    label = disarm.strip_obfuscation(label).lower()
    for shape, letter in _SHAPES:
        label = label.replace(shape, letter)
    return label


class Lookalikes:
    """Finds the known domains that a new one resembles, without comparing it with each."""

    def __init__(self, domains: Iterable[str]) -> None:
        self.by_name: dict[str, list[str]] = defaultdict(list)
        self.by_deletion: dict[str, list[str]] = defaultdict(list)
        for domain in domains:
            self.add(domain)

    def add(self, domain: str) -> None:
        name = skeleton(domain.partition(".")[0])
        self.by_name[name].append(domain)
        for shorter in _deletions(name):
            self.by_deletion[shorter].append(domain)

    def resembled(self, host: str, domain: str) -> Iterator[tuple[str, Likeness]]:
        """`domain` is the registered part of `host`."""
        label = domain.partition(".")[0]
        name = skeleton(label)
        for known in self.by_name.get(name, ()):
            if known != domain:
                yield known, "suffix" if known.partition(".")[0] == label else "spelling"
        near = {known for shorter in _deletions(name) for known in self.by_deletion.get(shorter, ())}
        for known in sorted(near):
            other = skeleton(known.partition(".")[0])
            swapped = sorted(other) == sorted(name)
            if 0 < disarm.edit_distance(name, other) <= (2 if swapped or len(other) > 11 else 1):
                yield known, "spelling"
        parts = [name[:end] for end in range(6, len(name))] + [name[start:] for start in range(1, len(name) - 5)]
        parts += [
            skeleton(part) for part in (*host.removesuffix(domain).split("."), *label.split("-")) if len(part) > 3
        ]
        for part in dict.fromkeys(parts):
            yield from ((known, "words") for known in self.by_name.get(part, ()) if part != name)


def _deletions(name: str) -> set[str]:
    """Two names within one edit share a member. Short names are too easily alike by chance."""
    if not 5 <= len(name) <= 63:
        return set()
    once = {name, *(name[:index] + name[index + 1 :] for index in range(len(name)))}
    if len(name) > 11:  # One letter for two, as `ll` for `y`.
        once.update(name[:index] + name[index + 2 :] for index in range(len(name) - 1))
    return once
