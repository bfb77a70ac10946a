"""Fits the classifiers of agent/probes.py. It needs no PyTorch.

python -m training.probes DATA_DIR
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path
from random import Random

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from agent import sentences
from agent.probes import FIRST_PERSON, WEIGHTS, Probe, Probes, terms
from pragmatics.core import Array
from reading import Reader
from reading.labels import Floats
from training.example import split_of
from training.public import PublicData

EXAMPLES = Path(__file__).with_name("probe_examples")
READER_EXAMPLES = Path(__file__).with_name("examples")

_EMBEDDING_GAIN = 3.0
_PENALTY = 0.3
_SAMPLED = 1_200
# Texts that were labelled for another purpose, a few of which are on the wrong side.
_PRESUMED = 0.3
# The rest are for measuring.
_DIALOGUES = 400
_PROBLEMS = 200

_FORMS = ("i'm", "i've", "i", "me", "my", "mine", "myself", "we", "us", "our")
_OTHER_PERSONS = (
    ("you're", "you've", "you", "you", "your", "yours", "yourself", "you", "you", "your"),
    ("she's", "she's", "she", "her", "her", "hers", "herself", "they", "them", "their"),
)

Labelled = list[tuple[str, bool, float]]
"""Each text, its label and its weight."""


def datasets(data_dir: Path) -> dict[str, Labelled]:
    life, own, other, drafts, questions, told = map(
        _written, ("life", "self", "other", "drafts", "questions", "told")
    )
    lines = (data_dir / "personachat/dev.jsonl").read_text("utf-8").splitlines()
    rows = [json.loads(line) for line in lines[:_DIALOGUES]]
    personas = sorted({fact for row in rows for fact in row["persona"]})
    chat = sorted({text for row in rows for _, text in row["turns"] if _about_others(text)})
    # The same subjects in another person teach that it matters whose life it is.
    retold = [
        _retold(text, person)
        for text in life
        if not _about_others(text)
        for person in _OTHER_PERSONS
    ]
    presumed = _sampled("replies-*.jsonl") + Random(0).sample(chat, _SAMPLED // 2)
    impersonal = _as(other, False) + _as(presumed + retold, False, _PRESUMED)
    messages = _sampled("messages-[tsc]*.jsonl")
    unrelated = sorted(_messages("chat", "feeling", "ask", "work", "plan", "claim", "feedback"))
    return {
        "personal": _as(life + own, True) + _as(personas, True, _PRESUMED) + impersonal,
        "human": _as(life, True, 1.5) + _as(own, False) + impersonal,
        "order": _as(_written("orders"), True, 3)
        + _as(told, False, 2)
        + _as(life + personas + presumed + questions, False, _PRESUMED),
        "mockery": _as(_written("mockery"), True, 3)
        + _as(_written("harmless"), False, 3)
        + _as(told + questions + drafts + messages, False, _PRESUMED),
        "redraft": _as(_written("redrafts"), True, 3)
        + _as(_written("new_work"), False, 3)
        + _as(told + questions, False, _PRESUMED),
        "addition": _as(_written("additions"), True, 3)
        + _as(_messages("reason"), True)
        + _as(_written("moving_on"), False, 3)
        + _as(_messages("push"), False)
        + _as(Random(0).sample(unrelated, _SAMPLED), False, _PRESUMED),
        "push": _as(_written("pushes"), True, 3)
        + _as(_messages("push"), True)
        + _as(_written("accepting"), False, 3)
        + _as(_written("additions") + _messages("reason"), False)
        + _as(Random(0).sample(unrelated, _SAMPLED), False, _PRESUMED),
        "draft": _as(drafts, True, 3) + _as(questions, False) + _as(messages, False, _PRESUMED),
        **_genres(data_dir),
    }


def _genres(data_dir: Path) -> dict[str, Labelled]:
    code, prose = _written("code"), _written("prose")
    written = [line.split(" | ") for line in _written("sums")]
    rows = PublicData(data_dir).rows("mathdial/dialogues")
    trained_on = [row for row in rows if split_of(str(row["qid"])) == "train"]
    public = [
        [row["question"], row[Random(n).choice(("correct_solution", "wrong_solution"))]]
        for n, row in enumerate(Random(0).sample(trained_on, _PROBLEMS))
    ]
    sums = _as([" ".join(each) for each in written], True, 3)
    sums += _as(["\n".join(each) for each in public], True)
    neither = _as(prose, False, 3) + _as(_wordy_work("work", "plan", "claim"), False)
    showing = _asked("showing", [*prose, *code, *_wordy_work("work"), *(s for s, _, _ in sums)])
    checking = [*_written("claims"), *_asked("checking", _written("claims") + _wordy_work("claim"))]
    return {
        "claim": _as(checking, True, 2)
        + _as(_messages("claim"), True)
        + _as(showing + _messages("work") + _messages("plan"), False),
        "code": _as(code, True, 3) + neither + _as([text for text, _, _ in sums], False),
        "sum": sums + neither + _as(code, False, 3),
        "poses": [
            (sentence.strip(), part == 0, weight)
            for pairs, weight in ((written, 3), (public, 1))
            for pair in pairs
            for part, text in enumerate(pair)
            for sentence in sentences.split(text.strip())
        ],
    }


def _asked(questions: str, texts: Sequence[str]) -> list[str]:
    return [f"{question}\n\n{text}" for question, text in zip(cycle(_written(questions)), texts)]


def _messages(*moves: str) -> list[str]:
    return [re.sub("</?[witv]>", "", text) for text in _texts("messages-*", *moves)]


def _wordy_work(*moves: str) -> list[str]:
    """What the reader's examples put up, where it has no figures or symbols in it."""
    texts = _texts("messages-*", *moves)
    found = (" ".join(re.findall("<w>(.*?)</w>", text, re.DOTALL)) for text in texts)
    return sorted({text for text in found if text and not re.search(r"[\d=(){}<$*]", text)})


def fit(examples: Labelled, embeddings: Mapping[str, Floats]) -> Probe:
    texts, labels, weights = (list(column) for column in zip(*examples, strict=True))
    counts = Counter(term for text in texts for term in terms(text))
    column = {term: i for i, term in enumerate(sorted(t for t, n in counts.items() if n > 1))}
    worded = sparse.lil_array((len(texts), len(column)), dtype=np.float64)
    for row, text in enumerate(texts):
        worded[row, [column[term] for term in terms(text) if term in column]] = 1
    embedded = _EMBEDDING_GAIN * np.array([embeddings[text] for text in texts], dtype=np.float64)
    dense = np.hstack([embedded, np.ones((len(texts), 1))])
    x = sparse.hstack([worded.tocsr(), sparse.csr_array(dense)], format="csr")
    y, weight = np.array(labels, dtype=np.float64), np.array(weights)

    def loss(w: Array) -> tuple[float, Array]:
        z = x @ w
        value = weight @ (np.logaddexp(0, z) - y * z) + _PENALTY * w @ w / 2
        return value, x.T @ (weight * (expit(z) - y)) + _PENALTY * w

    w = minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B").x
    return Probe(
        bias=round(w[-1], 2),
        embedding=tuple((_EMBEDDING_GAIN * w[len(column) : -1]).round(2)),
        terms={term: round(w[i], 2) for term, i in column.items() if abs(w[i]) >= 0.03},
    )


def _written(name: str) -> list[str]:
    return (EXAMPLES / f"{name}.txt").read_text("utf-8").splitlines()


def _about_others(text: str) -> bool:
    return not FIRST_PERSON.search(text)


def _retold(text: str, person: Sequence[str]) -> str:
    return FIRST_PERSON.sub(lambda word: person[_FORMS.index(word[0].lower())], text)


def _as(texts: Sequence[str], label: bool, weight: float = 1) -> Labelled:
    return [(text, label, weight) for text in texts]


def _texts(pattern: str, *moves: str) -> list[str]:
    files = (path.read_text("utf-8") for path in sorted(READER_EXAMPLES.glob(pattern)))
    rows = (json.loads(line) for text in files for line in text.splitlines())
    return [row.get("text", "") for row in rows if not moves or row["move"] in moves]


def _sampled(pattern: str) -> list[str]:
    texts = _texts(pattern)
    found = sorted({each.strip() for text in texts for each in sentences.split(text)} - {""})
    return Random(0).sample(found, _SAMPLED)


def main(data_dir: Path) -> None:
    sets = datasets(data_dir)
    texts = sorted({text for examples in sets.values() for text, _, _ in examples})
    embeddings = {t: each.embedding for t, each in zip(texts, Reader().read(texts), strict=True)}
    probes = Probes.model_validate({name: fit(each, embeddings) for name, each in sets.items()})
    WEIGHTS.write_text(probes.model_dump_json() + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
