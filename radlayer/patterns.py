"""Many named patterns, tried in one linear pass."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import re2

Names = frozenset[str]
NONE: Names = frozenset()


def _options() -> Any:
    options = re2.Options()
    options.max_mem = 32 << 20
    options.encoding = re2.Options.Encoding.LATIN1
    options.never_capture = True
    return options


class PatternSet:
    """Says which patterns occur in some bytes, but not where."""

    def __init__(self, patterns: dict[str, str]) -> None:
        self.names = list(patterns)
        self._set = re2.Set.SearchSet(_options())
        for pattern in patterns.values():
            self._set.Add(pattern.encode("latin-1"))
        self._set.Compile()
        self._named = lru_cache(maxsize=8192)(lambda *hits: frozenset(self.names[hit] for hit in hits))

    def __call__(self, text: bytes) -> Names:
        hits = self._set.Match(text)
        return self._named(*hits) if hits else NONE


class Pattern:
    """Says where."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re2.compile(pattern.encode("latin-1"), _options())

    def spans(self, text: bytes) -> Iterator[tuple[int, int]]:
        return (match.span() for match in self._pattern.finditer(text))
