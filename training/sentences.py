"""Fits the sentence model of `radlayer/language/model.py`."""

import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from corpus import Example
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve
from sklearn.neural_network import MLPClassifier
from words import vocabulary, word_vectors

from radlayer.language.features import ACTS, FIRST_WORD, SLOTS, TRAITS, Batch, numbered
from radlayer.language.model import QUIET

FOLDS = 4
CUE_SCALE, VECTOR_SCALE = 0.5, 1.0
ALONE = ("injection", "banking", "pressure")
"""A sender chooses the headers and the other sentences, so these acts are judged without them."""
HIDDEN, SEEDS = 12, 2


class Fit:
    """The fitted arrays, and scores for every example from models that did not see it."""

    def __init__(self, examples: list[Example]) -> None:
        self.examples = examples
        words = vocabulary(examples)
        self.vectors = np.vstack([np.zeros((FIRST_WORD, 96)), word_vectors(words, 96)])
        self.batch = Batch([e.reading for e in examples], numbered(words))
        self.folds = np.array([zlib.crc32(example.group.encode()) % FOLDS for example in examples])
        self.arrays = {"words": np.frombuffer(b" ".join(words), np.uint8)}
        self.acts, self.traits = self._fit_wording()
        self.chances = self._fit_context()

    def _targets(self, act: str, *, in_context: bool) -> tuple[np.ndarray, np.ndarray]:
        """Each sentence's answer and weight. Only the context can tell that a request is somebody else's."""
        answers, weights = [], []
        for example in self.examples:
            known = example.known is None or act in example.known
            weight = known * {"parakweet": 0.3, "unlabelled": 0.3}.get(example.source, 1)
            setting = example.reading.setting
            if act == "request" and not in_context and example.source == "enron-given":
                weight *= 1 if setting.from_owner or setting.only_recipient else 0.3
            subject_counts = any(example.tags[:1][0]) or act in ("injection",) or len(example.tags) == 1
            for position, tags in enumerate(example.tags):
                elsewhere = act == "request" and not in_context and "elsewhere" in tags
                answers.append(act in tags or elsewhere or f"{act}?" in tags)
                doubt = 0.15 if f"{act}?" in tags else 1
                weights.append(weight * doubt * (1 if position or subject_counts else 0.2))
        return np.array(answers), np.array(weights, float)

    def _fit_wording(self) -> tuple[np.ndarray, np.ndarray]:
        batch = self.batch
        rows = np.repeat(np.arange(len(batch.starts)), batch.lengths * 3)
        counts = sparse.csr_matrix((np.ones(len(rows)), (rows, batch.slots.ravel())), (len(batch.starts), SLOTS))
        gather = sparse.csr_matrix((np.ones(len(batch.message)), (batch.message, np.arange(len(batch.message)))))
        labelled = np.array([example.source != "unlabelled" for example in self.examples])
        seen = np.bincount((gather @ counts)[labelled].indices, minlength=SLOTS)
        slots = np.flatnonzero((seen >= 3) | (np.arange(SLOTS) < len(self.vectors)))
        counts = counts[:, slots]

        def design(counts: sparse.csr_matrix, lengths: np.ndarray, cues: np.ndarray) -> sparse.csr_matrix:
            scaled = sparse.diags(1 / np.sqrt(lengths)) @ counts
            meaning = scaled[:, : len(self.vectors)] @ self.vectors * VECTOR_SCALE
            return sparse.hstack([scaled, cues * CUE_SCALE, meaning], format="csr")

        by_sentence = design(counts, batch.lengths, batch.cues)
        by_message = design(gather @ counts, batch.message_lengths, batch.message_cues)
        jobs = [(by_sentence, *self._targets(act, in_context=False), self.folds[batch.message], 3) for act in ACTS]
        for trait in TRAITS:
            answers = np.array([example.labels.get(trait, False) for example in self.examples])
            weights = np.array([trait in example.labels for example in self.examples], float)
            jobs.append((by_message, answers, weights, self.folds, 0.3 if trait == "answered" else 1))
        with ThreadPoolExecutor(2) as pool:
            fits = list(pool.map(lambda job: _logistic(*job), jobs))
        coefficients = np.column_stack([model.coef_[0] for model, _ in fits])
        weights, cues, meaning = np.split(coefficients, [len(slots), len(slots) + batch.cues.shape[1]])
        weights[: len(self.vectors)] += self.vectors @ meaning * VECTOR_SCALE
        scale = np.maximum(np.abs(weights).max(axis=0) / 127, 0.02)
        self.arrays |= {
            "slot_steps": np.diff(slots, prepend=0).astype(np.int32),
            "weights": np.round(weights / scale).astype(np.int8).T.copy(),
            "scale": scale,
            "cue_weights": cues * CUE_SCALE,
            "bias": np.array([model.intercept_[0] for model, _ in fits]),
        }
        unseen = [odds for _, odds in fits]
        return np.column_stack(unseen[: len(ACTS)]), np.column_stack(unseen[len(ACTS) :])

    def _fit_context(self) -> np.ndarray:
        inputs = self.batch.context(self.acts, self.traits, np.arange(len(self.acts))).astype(np.float32)
        live = self.acts.max(axis=1) > QUIET
        folds = self.folds[self.batch.message]
        jobs = []
        for column, act in enumerate(ACTS):
            answers, weights = self._targets(act, in_context=True)
            width = len(ACTS) + self.batch.cues.shape[1] + 2 if act in ALONE else inputs.shape[1]
            jobs.append(delayed(_network)(inputs, width, column, answers, weights * live, folds))
        fits = Parallel(2)(jobs)
        self.arrays |= {
            "hidden_weights": np.hstack([np.pad(f[0], ((0, inputs.shape[1] - len(f[0])), (0, 0))) for f in fits]),
            "hidden_bias": np.concatenate([fit[1] for fit in fits]),
            "output_weights": sparse.block_diag([fit[2] for fit in fits]).toarray(),
            "output_bias": np.array([fit[3] for fit in fits]),
        }
        return np.column_stack([fit[4] for fit in fits]) * live[:, None]

    def report(self) -> None:
        """The best F1 of each act in cross-validation, on real and on written sentences."""
        sources = np.array([example.source[:5] for example in self.examples])[self.batch.message]
        for column, act in enumerate(ACTS):
            answers, weights = self._targets(act, in_context=True)
            figures = []
            for source in ("enron", "writt"):
                rows = (sources == source) & (weights == 1)
                if answers[rows].sum() > 30:
                    for scores in (self.acts, self.chances):
                        precision, recall, cuts = precision_recall_curve(answers[rows], scores[rows, column])
                        f1 = 2 * precision * recall / (precision + recall + 1e-9)
                        figures.append(f"{source} {f1.max():.3f} at {cuts[f1.argmax()]:.2f}")
            print(f"{act:10}", "   ".join(figures))


def _logistic(inputs, answers, weights, folds, strength):
    def fit(rows):
        model = LogisticRegression(C=strength, solver="liblinear", tol=0.003, intercept_scaling=3)
        return model.fit(inputs[rows], answers[rows], sample_weight=weights[rows])

    unseen = np.zeros(len(answers))
    for fold in range(FOLDS):
        unseen[folds == fold] = fit((weights > 0) & (folds != fold)).decision_function(inputs[folds == fold])
    return fit(weights > 0), unseen


def _network(inputs, width, column, answers, weights, folds):
    """A few small networks, averaged. Most plain negatives are left out, and the rest weigh more for it."""
    plain = ~answers & (inputs[:, column] < -1.4)
    weights = np.where(plain, weights * 5 * (np.arange(len(plain)) % 5 == 0), weights)

    def fit(rows, seed):
        model = MLPClassifier((HIDDEN,), alpha=0.03, max_iter=14, learning_rate_init=0.003, random_state=seed)
        return model.fit(inputs[rows, :width], answers[rows], sample_weight=weights[rows])

    unseen = np.zeros(len(answers))
    for fold in range(FOLDS):
        model = fit((weights > 0) & (folds != fold), fold)
        unseen[folds == fold] = model.predict_proba(inputs[folds == fold, :width])[:, 1]
    models = [fit(weights > 0, seed) for seed in range(SEEDS)]
    return (
        np.hstack([model.coefs_[0] for model in models]),
        np.concatenate([model.intercepts_[0] for model in models]),
        np.vstack([model.coefs_[1] for model in models]) / SEEDS,
        np.mean([model.intercepts_[1] for model in models]),
        unseen,
    )
