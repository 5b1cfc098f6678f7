"""Rebuilds the shipped weights: `python training/train.py DATA`, where DATA holds `enron/` and `parakweet/`."""

import argparse
import json
from pathlib import Path

import corpus
import numpy as np
import ranking
from sentences import Fit

PACKAGE = Path(__file__).parents[1] / "radlayer"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    real = list(corpus.enron(data))
    informative = [
        example for n, example in enumerate(real) if example.source != "unlabelled" or example.labels or n % 4 == 0
    ]
    fit = Fit([*informative, *corpus.written(), *corpus.single_sentences(data)])
    fit.report()
    np.savez_compressed(PACKAGE / "language/model.npz", **fit.arrays)
    weights = ranking.fit_weights(fit, ranking.histories(real))
    (PACKAGE / "ranking/weights.json").write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main()
