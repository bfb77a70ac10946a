"""One row of the table: the same work at two sizes, and how long it held up the event loop."""

import asyncio
import gc
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

HEADER = """\
| Way in | Size | Usual | Ten times | Ratio | Longest stall |
|---|---|--:|--:|--:|--:|"""
_BEAT_SECONDS = 0.002


@dataclass
class Trial:
    """Only what runs inside `with` is timed."""

    size: int
    clock: Callable[[], float]
    seconds: float = 0
    stall: float = 0
    last_beat: float | None = None

    def __enter__(self) -> None:
        gc.collect()  # The garbage of getting ready is not this trial's.
        self.last_beat = self._started = self.clock()

    def __exit__(self, *_: object) -> None:
        self.beat()
        self.seconds, self.last_beat = self.clock() - self._started, None

    def beat(self) -> None:
        if self.last_beat is not None:
            now = self.clock()
            self.stall, self.last_beat = max(self.stall, now - self.last_beat), now


class Table:
    def __init__(self, *, by_cpu: bool, repeats: int) -> None:
        self._repeats = repeats
        self._clock = time.process_time if by_cpu else time.perf_counter
        self._trial: Trial | None = None

    async def heartbeat(self) -> None:
        """A gap also shows a thread that keeps the interpreter's lock."""
        while True:
            await asyncio.sleep(_BEAT_SECONDS)
            if self._trial:
                self._trial.beat()

    def row(self, way: str, usual: int, what: str, *, serves: bool = True) -> Iterator[Trial]:
        """A warm-up, then the two sizes by turns. `serves` if a loop has others to attend to."""
        sizes = usual, *(usual, 10 * usual) * self._repeats
        trials = [Trial(size, self._clock) for size in sizes]
        for trial in trials:
            self._trial = trial
            yield trial
        small, large = (statistics.median(t.seconds for t in trials[n::2]) for n in (1, 2))
        stall = _milliseconds(max(t.stall for t in trials[1:])) if serves else ""
        cells = way, f"{usual:,} {what}", *map(_milliseconds, (small, large))
        print(f"| {' | '.join(cells)} | {large / small:.1f} | {stall} |", flush=True)


def _milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.0f} ms"
