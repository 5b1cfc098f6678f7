"""A run of sentences, folded and matched against the cues, ready for the model."""

from itertools import chain, islice

from msgspec import Struct

from radlayer.language.cues import Cues, anywhere, phrases
from radlayer.language.fold import fold, lowered
from radlayer.language.sentences import sentences


class Sentence(Struct, gc=False):
    text: str
    words: list[bytes]
    cues: Cues


def passage(texts: list[str]) -> list[Sentence]:
    """Each text is one sentence on one line."""
    return passages([texts])[0] if texts else []


def passages(groups: list[list[str]]) -> list[list[Sentence]]:
    lines = [line.split() for texts in groups for line in fold("\n".join(texts)).split(b"\n")]
    cues = list(map(phrases(), [b" %s " % b" ".join(words) for words in lines]))
    found = map(Sentence, chain.from_iterable(groups), lines, cues)
    return [list(islice(found, len(texts))) for texts in groups]


def notable(text: str, letters: bytes, wanted: Cues, limit: int) -> list[Sentence]:
    """The sentences of a long text that hold one of some cues, found by one scan. `letters` is `plain(text)`."""
    folded, numbers, line, position = lowered(letters), dict[int, None](), 0, 0
    for start, _ in islice(anywhere(wanted).spans(folded), 20 * limit):
        line, position = line + folded.count(b"\n", position, start), start
        numbers.update(dict.fromkeys(range(max(0, line - 1), line + 3)))
    if not numbers:
        return []
    lines = text.split("\n")
    near = "\n".join(lines[n] + "\n" * (n + 1 not in numbers) for n in numbers if n < len(lines))
    return [sentence for sentence in passage(sentences(near)) if not wanted.isdisjoint(sentence.cues)][:limit]
