"""How well `implied` recovers the true state behind people's feedback, in unseen scenarios.

python -m benchmarks.implied DATA_DIR
"""

import argparse
from pathlib import Path

import numpy as np

from agent.reading_report import reports
from benchmarks.figures import show
from reading import Reader
from training.example import Split
from training.metrics import Array, pearson, with_interval
from training.public import PublicData, Row


def human_replies(data_dir: Path, split: Split) -> list[Row]:
    return [row for row in PublicData(data_dir).zhao(split) if row["writer"] == "human"]


def gain(truth: Array, both: Array) -> float:
    return pearson(truth, both[:, 0]) - pearson(truth, both[:, 1])


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.implied", description=__doc__)
    parser.add_argument("data_dir", type=Path, help="the public data sets (see docs/reader.md)")
    replies = human_replies(parser.parse_args().data_dir, "test")
    read = reports(Reader().read([row["text"] for row in replies]))
    states = np.array([row["state"] for row in replies])
    goals = np.array([row["goal"] for row in replies])
    both = np.array([(report.implied, report.verdict) for report in read])
    table = [["Writer's goal", "n", "`implied`, r", "Literal `verdict`, r", "Difference"]]
    groups = {"all": np.full(len(goals), True)} | {g: goals == g for g in sorted(set(goals))}
    for name, rows in groups.items():
        each = (with_interval(pearson, states[rows], column) for column in both[rows].T)
        table.append([name, str(rows.sum()), *each, with_interval(gain, states[rows], both[rows])])
    show(table)


if __name__ == "__main__":
    main()
