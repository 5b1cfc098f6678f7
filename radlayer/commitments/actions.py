"""A commitment's action in a few of the writer's own words."""

import re
from functools import cache
from textwrap import shorten

from radlayer.language.cues import merged


@cache
def _lead_in() -> re.Pattern[str]:
    return re.compile(rf"\b(?:(?:{'|'.join(merged('words')['lead_ins'])}) (?:also |just )?)+(?=\w+ \w)", re.IGNORECASE)


def action(sentence: str, due_phrase: str = "") -> str:
    """`Hi Ann, could you send the deck by Friday?` gives `send the deck`."""
    lead_in = _lead_in().search(sentence)
    text = sentence[lead_in.end() :] if lead_in else sentence
    if due_phrase:
        undated = re.sub(
            rf",? (?:(?:by|on|before|until|no later than) )?(?:the )?{re.escape(due_phrase)}\W*$", "", text
        )
        text = undated if " " in undated else text
    text = text.rstrip(".!?, ") if lead_in else text.rstrip(".!, ")
    return shorten(text, 110, placeholder="…") if " " in text[:100] else text[:110]
