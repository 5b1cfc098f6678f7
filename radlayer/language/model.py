"""The shipped sentence model: a linear model over words and pairs, then a small network over its scores in context.

`training/sentences.py` fits it with scikit-learn. Here it is plain arrays, so that a sync never imports that.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from radlayer.language.features import ACTS, SLOTS, TRAITS, Array, Batch, numbered
from radlayer.language.reading import Reading

QUIET = -3.8
"""A sentence whose words give no act better log-odds than this is not looked at in context."""
FLOOR = 0.1
"""Acts less likely than this are left out."""


class Scores(NamedTuple):
    acts: dict[int, dict[str, float]]
    """The chance of each act, by the sentence's position."""
    traits: dict[str, float]
    """Log-odds from the wording alone."""


class Model:
    def __init__(self, arrays: dict[str, Array]) -> None:
        self.arrays = arrays
        self.vocabulary = numbered(arrays["words"].tobytes().split())
        self.rows = np.zeros(SLOTS, np.int32)
        self.rows[np.cumsum(arrays["slot_steps"])] = np.arange(1, len(arrays["slot_steps"]) + 1)
        self.weights = np.vstack([np.zeros((1, len(ACTS + TRAITS)), np.int8), arrays["weights"].T]).copy("C")

    def wording(self, batch: Batch) -> tuple[Array, Array]:
        """Log-odds of each act for each sentence, and of each trait for each message. Integer sums are exact."""
        arrays, split = self.arrays, len(ACTS)
        rows = self.rows.take(batch.slots)
        found = np.add(self.weights.take(rows[:, 0], axis=0), self.weights.take(rows[:, 1], axis=0), dtype=np.int16)
        found += self.weights.take(rows[:, 2], axis=0)
        sums = np.add.reduceat(found, batch.starts, dtype=np.int32)
        acts = sums[:, :split] * arrays["scale"][:split] / np.sqrt(batch.lengths)[:, None]
        traits = np.add.reduceat(sums[:, split:], batch.firsts) * arrays["scale"][split:]
        return (
            acts + batch.cues @ arrays["cue_weights"][:, :split] + arrays["bias"][:split],
            traits / np.sqrt(batch.message_lengths)[:, None]
            + batch.message_cues @ arrays["cue_weights"][:, split:]
            + arrays["bias"][split:],
        )

    def score(self, readings: list[Reading]) -> list[Scores]:
        if not readings:
            return []
        batch, arrays = Batch(readings, self.vocabulary), self.arrays
        acts, traits = self.wording(batch)
        live = np.flatnonzero(acts.max(axis=1) > QUIET)
        inputs = batch.context(acts, traits, live)
        hidden = np.maximum(inputs @ arrays["hidden_weights"] + arrays["hidden_bias"], 0)
        odds = hidden @ arrays["output_weights"] + arrays["output_bias"]
        chances = (1 / (1 + np.exp(-odds.clip(-30, 30)))).round(2)
        scores = [Scores({}, dict(zip(TRAITS, row, strict=True))) for row in traits.round(2).tolist()]
        rows, columns = np.nonzero(chances >= FLOOR)
        places = (batch.message[live[rows]], batch.position[live[rows]], columns, chances[rows, columns])
        for message, position, act, chance in zip(*(column.tolist() for column in places), strict=True):
            scores[message].acts.setdefault(position, {})[ACTS[act]] = chance
        return scores


@cache
def shipped() -> Model:
    with (files(__package__) / "model.npz").open("rb") as file, np.load(file) as archive:
        return Model({name: archive[name] for name in archive.files})
