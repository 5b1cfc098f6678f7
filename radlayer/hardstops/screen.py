"""One quick look at all of a message's text, which tells the slower checks whether they have anything to do."""

from functools import cache

from radlayer.hardstops.accounts import MAY_BE_ACCOUNT
from radlayer.hardstops.disguises import MAY_BE_ENCODED
from radlayer.hardstops.injection import MARKERS, overrides
from radlayer.patterns import Names, PatternSet


@cache
def _patterns() -> PatternSet:
    return PatternSet({"account": MAY_BE_ACCOUNT, "encoded": MAY_BE_ENCODED, "marker": MARKERS})


def screen(letters: bytes) -> Names:
    """Any of `account`, `encoded`, `marker` and `override`."""
    found = _patterns()(letters)
    return found | {"override"} if overrides(letters) else found
