"""The texts that the user state is trained and measured on, and their readings."""

import pickle
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from persona.state.model import SENTIMENTS
from reading import Reader, Reading
from training.public import PublicData

RUNS = Path(__file__).parent / "runs"


@dataclass(frozen=True)
class Speaker:
    """One side of a Topical-Chat conversation. The two sides are neighbours in a list."""

    conversation: str
    texts: list[str]
    sentiments: list[int]
    """The speaker's own labels, as places in `SENTIMENTS`."""


def speakers(data: PublicData, *, test: bool) -> list[Speaker]:
    """A quarter of the conversations are kept for the test, and nothing is tuned on them."""
    found = []
    for row in data.rows("topical_chat/dev"):
        if (zlib.crc32(row["id"].encode()) % 4 == 0) == test:
            for side in "12":
                turns = [turn for turn in row["turns"] if turn[0] == side]
                labels = [SENTIMENTS.index(turn[2].split()[0].lower()) for turn in turns]
                found.append(Speaker(row["id"], [turn[1] for turn in turns], labels))
    return found


def lines_of(name: str) -> list[str]:
    """A file of examples in this folder, without its comments."""
    lines = (Path(__file__).parent / name).read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def read_all(reader: Reader, texts: Iterable[str], runs: Path = RUNS) -> dict[str, Reading]:
    """Reading is most of the work, so readings are kept until the reader changes."""
    cache = runs / f"readings-{reader.version}.pickle"
    known: dict[str, Reading] = pickle.loads(cache.read_bytes()) if cache.exists() else {}
    if new := sorted(set(texts) - known.keys()):
        for text, each in zip(new, reader.read(new), strict=True):
            known[text] = replace(each, emotions=dict(each.emotions), moves=dict(each.moves))
        runs.mkdir(parents=True, exist_ok=True)
        cache.write_bytes(pickle.dumps(known))
    return known
