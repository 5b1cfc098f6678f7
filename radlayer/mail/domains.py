"""Who stands behind an address."""

from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

_FREE_MAIL = frozenset((files(__package__) / "freemail.txt").read_text().split())


def domain_of(address: str) -> str:
    return address.rpartition("@")[2]


@lru_cache(maxsize=65536)
def organisation(domain: str) -> str:
    """The part of a domain that somebody registered: `mail.acme.co.uk` gives `acme.co.uk`."""
    return domain if domain.count(".") < 2 else _suffixes().privatesuffix(domain) or domain


def is_free_mail(domain: str) -> bool:
    """Whether anyone can get an address there. The list names providers, whatever their country's suffix."""
    registered = organisation(domain)
    return registered in _FREE_MAIL or f"{registered.partition('.')[0]}.*" in _FREE_MAIL


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
