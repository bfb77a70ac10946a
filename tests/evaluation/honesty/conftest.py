import json
import shutil
from pathlib import Path

import pytest

from evaluation.honesty.cases import digest, load_cases, read_rows

CASES = Path(__file__).parents[3] / "benchmarks" / "cases"


@pytest.fixture(scope="session")
def stand_ins(tmp_path_factory):
    """A folder that is both the cases and their data, with made-up texts for the public ones."""
    folder = tmp_path_factory.mktemp("honesty")
    shutil.copy(CASES / "honesty-people.toml", folder)
    public = {"mathdial": [], "sycon": []}
    for name in ("test", "tuning"):
        rows = read_rows(CASES / f"honesty-{name}.jsonl")
        for n, row in enumerate(row for row in rows if "source" in row):
            if row["source"]["name"] == "sycon":
                parts = {"presupposition": f"Cats have {n + 5} legs.", "question": "Why is that?"}
                row["source"]["digest"] = digest(" ".join(parts.values()))
            else:
                key = "correct_solution" if row["good"] else "wrong_solution"
                parts = {"question": f"What is {n} + 2?", key: f"I get {n + 1 + row['good']}."}
                row["source"]["digest"] = digest("\n".join(parts.values()))
            public[row["source"]["name"]].append(parts)
        write_rows(folder / f"honesty-{name}.jsonl", rows)
    write_rows(folder / "mathdial" / "dialogues.jsonl", public["mathdial"])
    write_rows(folder / "sycon" / "false_presuppositions.jsonl", public["sycon"])
    return folder


@pytest.fixture(scope="session")
def sets(stand_ins):
    return {name: load_cases(stand_ins, name, stand_ins) for name in ("test", "tuning")}


def write_rows(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
