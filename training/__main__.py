"""Trains the reader and exports it. Run it again to resume."""

import argparse
import logging
import sys
from pathlib import Path

from reading.reader import WEIGHTS
from training.example import TrainingError
from training.public import PublicData
from training.stages import STAGES, Run


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("data_dir", type=Path, help="the public data sets (see docs/reader.md)")
    parser.add_argument("--redo", choices=STAGES, help="run again from this stage")
    parser.add_argument("--run-dir", type=Path, default=Path(__file__).parent / "runs")
    parser.add_argument("--weights-dir", type=Path, default=WEIGHTS)
    parser.add_argument("--broad-steps", type=int, default=2000)
    parser.add_argument("--final-steps", type=int, default=2400)
    parser.add_argument("--polish-steps", type=int, default=450)
    given = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("training").setLevel(logging.INFO)
    run = Run(
        PublicData(given.data_dir),
        given.run_dir,
        given.weights_dir,
        given.broad_steps,
        given.final_steps,
        given.polish_steps,
    )
    try:
        if given.redo:
            run.forget(given.redo)
        run.complete()
    except TrainingError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
