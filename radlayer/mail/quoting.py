"""The words by which mail programs introduce quotes and end messages, from `quoting.toml`."""

import re
import tomllib
from importlib.resources import files

WORDS = {
    name: "|".join(entries)
    for name, entries in tomllib.loads((files(__package__) / "quoting.toml").read_text("utf-8")).items()
}


def worded(template: str) -> re.Pattern[str]:
    """`<name>` in the template stands for any of that list's words."""
    return re.compile(re.sub(r"<(\w+)>", lambda name: f"(?:{WORDS[name[1]]})", template), re.IGNORECASE)
