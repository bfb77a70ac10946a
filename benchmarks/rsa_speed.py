"""Time the politeness model's S2 beside memo-lang, and print the table in docs/pragmatics.md.

    python -m benchmarks.rsa_speed

memo needs Python 3.12, so the first run builds it an environment in the user cache.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from pragmatics import Politeness

MEMO = "memo-lang==1.3.3"
SIZES = [(4, 4), (8, 4), (16, 4), (1000, 101)]
ALPHA, OMEGA, PHI = 4.0, (0.35, 0.05, 0.6), 0.5
ROUNDS = 20
# Another program can only add time, so a low quantile says most about the code itself.
QUANTILE = 0.1


def memo_python() -> Path:
    folder = user_cache_path("tactful") / "benchmarks" / MEMO.replace("==", "-")
    python, ready = folder / "bin" / "python", folder / "ready"
    if not ready.exists():
        base = shutil.which("python3.12")
        if base is None:
            sys.exit(f"Put python3.12 on PATH, or pass --memo-python with one that has {MEMO}.")
        # pyenv's shim runs only a selected version; any other python3.12 ignores the variable.
        selected = os.environ | {"PYENV_VERSION": "3.12"}
        subprocess.run([base, "-m", "venv", "--clear", folder], env=selected, check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", MEMO], check=True)
        ready.touch()
    return python


def compare(python: Path, utterances: int, states: int) -> list[str]:
    random = np.random.default_rng(0)
    lexicon, costs = random.uniform(0.01, 1, (utterances, states)), random.random(utterances)
    names, values = [f"u{i}" for i in range(utterances)], list(range(states))

    def ours() -> tuple[float, np.ndarray]:
        """From raw arrays to the named table: validation included, nothing cached."""
        start = time.perf_counter()
        table = Politeness(names, values, lexicon, costs=costs, alpha=ALPHA).S2(OMEGA, PHI)
        return time.perf_counter() - start, table.values

    command = [python, Path(__file__).with_name("rsa_politeness.memo")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as memo:

        def ask(request: object):
            print(json.dumps(request), file=memo.stdin, flush=True)
            return json.loads(memo.stdout.readline() or sys.exit("memo stopped: see above."))

        model = {"lexicon": lexicon.tolist(), "costs": costs.tolist()}
        theirs = ask(model | {"alpha": ALPHA, "omega": OMEGA, "phi": PHI})
        first, table = ours()
        for their_table in theirs["S2"]:
            np.testing.assert_allclose(their_table, table, atol=1e-9, rtol=0)
        calls = 100 if utterances <= 16 else 3
        rounds = [[[ours()[0] for _ in range(calls)], *ask(calls)] for _ in range(ROUNDS)]
    mine, plain, jitted = np.quantile(rounds, QUANTILE, axis=(0, 2))
    return [
        f"{utterances:,} × {states}",
        *map(duration, (mine, plain)),
        f"{mine / plain:.2f}",
        duration(jitted),
        f"{duration(first)} / {duration(theirs['seconds'])}",
    ]


def duration(seconds: float) -> str:
    return f"{seconds * 1e6:.0f} µs" if seconds < 1e-3 else f"{seconds * 1e3:.1f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--memo-python", type=Path, help=f"a Python 3.12 that has {MEMO}")
    python = parser.parse_args().memo_python or memo_python()
    print(
        "| Utterances × states | `pragmatics` | memo | Ratio | memo inside `jax.jit` "
        "| First call at this size, ours / memo |\n|---|--:|--:|--:|--:|--:|"
    )
    for size in SIZES:
        print("| " + " | ".join(compare(python, *size)) + " |", flush=True)


if __name__ == "__main__":
    main()
