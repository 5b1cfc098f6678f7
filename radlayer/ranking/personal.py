"""Learns how this owner differs from the shipped model, from what they answered."""

import numpy as np

from radlayer.days import DAY
from radlayer.ranking.importance import Personal, shipped
from radlayer.ranking.signals import NAMES

MEMORY = 365 * DAY
MAX_LESSONS = 3_000
PATIENCE = 14 * DAY
"""A later reply does not count as an answer."""
STIFFNESS = 12.0
"""The ridge penalty. With few replies it keeps the adjustments near zero, so the shipped model stands."""
TRUST = 0.7
"""People answer chat and act on notices, so replies are only part of what matters."""
FIXED = ("emergency", "notice", "decision", "money", "automatic")
"""Nobody replies to a failed payment. These keep their shipped weights."""


def learn(lessons: list[tuple[int, int, bytes]], boundary: int) -> Personal | None:
    """A logistic regression by Newton's method, from when messages came, when they were answered, and their signals.

    Replies after `boundary` were not knowable, and do not count.
    """
    waits = np.array([answered - time if 0 < answered < boundary else -1 for time, answered, _ in lessons])
    answers = (waits >= 0) & (waits < PATIENCE)
    if answers.sum() < 3:
        return None
    signals = np.frombuffer(b"".join(packed for _, _, packed in lessons), "<f2").reshape(-1, len(NAMES)).astype(float)
    means = signals.mean(axis=0)
    centred = signals - means
    offset = centred @ shipped().weights
    free = np.array([name not in FIXED for name in NAMES])
    inputs = np.column_stack([centred * free, np.ones(len(lessons))])
    penalty = np.diag([STIFFNESS] * len(NAMES) + [0.01])
    weights = np.zeros(inputs.shape[1])
    weights[-1] = np.log((answers.sum() + 1) / (len(answers) - answers.sum() + 1))
    for _ in range(8):
        chances = 1 / (1 + np.exp(-(offset + inputs @ weights)))
        curvature = (inputs.T * (chances * (1 - chances))) @ inputs + penalty
        weights += np.linalg.solve(curvature, inputs.T @ (answers - chances) - penalty @ weights).clip(-1, 1)
    return Personal((TRUST * weights[:-1]).round(4).tolist(), means.round(4).tolist(), int(np.median(waits[answers])))
