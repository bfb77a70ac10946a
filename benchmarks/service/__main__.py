"""python -m benchmarks.service [PART ...] [--scale 0.1]"""

import argparse
import asyncio

from benchmarks.figures import markdown
from benchmarks.service.answers import answer, prefix
from benchmarks.service.crowds import load, soak
from benchmarks.service.growth import history, users
from benchmarks.service.own_time import overhead, start

PARTS = {
    part.__name__: part for part in (answer, prefix, overhead, load, history, users, start, soak)
}


async def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--scale", type=float, default=1, help="below 1, a smaller, quicker run")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"There is no part {unknown.pop()!r}. Choose from: {', '.join(PARTS)}.")
    print(markdown([("Measure", "Tactful", "Comparison", "Ratio", "Target")]))
    for name in options.parts or PARTS:
        async for row in PARTS[name](options.scale):
            print(row, flush=True)


asyncio.run(main())
