"""How one message is written, and how far that is from the way a person writes."""

import re
import unicodedata
from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from persona.state.weights import Array, apply, shipped
from reading import Move, Reading

STYLE = ("wordiness", "formality", "directness")

# Chinese and Japanese leave no spaces, so there two characters count as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|(?:[^\W{_UNSPACED}]|['’](?=\w))+")
_TERSE, _WORDY = 2, 64
_SAMPLE = 2000
_FAR = 0.6
_EMOTIONS = ("amusement", "annoyance", "confusion", "curiosity", "gratitude", "remorse")


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def wordiness(text: str) -> float:
    """0 at two words, .5 at 11 and 1 at 64."""
    count = np.clip(len(words(text)), _TERSE, _WORDY)
    return float(np.log(count / _TERSE) / np.log(_WORDY / _TERSE))


def cues(text: str, reading: Reading) -> Array:
    """What formality and directness are judged by. The embedding comes last."""
    text = text[:_SAMPLE].strip()
    each = words(text) or [""]
    lengths = np.array([min(len(word), 12) for word in each])
    return np.concatenate(
        [
            [
                wordiness(text),
                lengths.mean(),
                np.mean(lengths >= 7),
                np.sqrt(np.mean(["'" in word or "’" in word for word in each])),
                text[:1].islower(),
                text.isupper(),
                text.endswith((".", "?")),
                "?" in text,
                "!" in text,
                "," in text,
                bool(re.search(r"[!?.]{2}|…", text)),
                any(unicodedata.category(character) == "So" for character in text),
            ],
            [reading.politeness, reading.hedged, reading.warmth, reading.arousal],
            [reading.moves[Move.ASK]],
            np.sqrt([reading.emotions[name] for name in _EMOTIONS]),
            reading.embedding,
        ]
    )


def style_of(head: Array, text: str, reading: Reading) -> Array:
    """In the order of `STYLE`, each from 0 to 1."""
    return np.append(wordiness(text), expit(apply(head, cues(text, reading))))


def fit(traits: Mapping[str, float], text: str, reading: Reading) -> float:
    """How far a reply's style is from a person's known traits: 0 is no distance, 1 is far."""
    style = dict(zip(STYLE, style_of(shipped().style_head, text, reading), strict=True))
    gaps = [style[name] - traits[name] for name in STYLE if name in traits]
    return min(float(np.sqrt(np.mean(np.square(gaps)))) / _FAR, 1.0) if gaps else 0.0
