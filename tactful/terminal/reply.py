"""Shows a reply while it is being written."""

from typing import Self

from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.segment import Segment
from rich.spinner import Spinner

from tactful.terminal.blocks import Blocks
from tactful.terminal.text import Prose, printable

_STEPS = {
    "waiting": "Reading",
    "reading": "Reading",
    "remembering": "Writing",
    "assessing": "Making up my mind",
    "proposing": "Choosing my words",
    "continuing": "Writing",
}
# Drawing takes cores from an embedded model.
_FRAMES_PER_SECOND = 5


class LiveReply:
    """Finished Markdown blocks are printed for good. Only the end of the last one is redrawn."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._blocks = Blocks()
        self._spinner = Spinner("dots", _STEPS["reading"], style="dim")
        self._live = Live(
            self, console=console, transient=True, refresh_per_second=_FRAMES_PER_SECOND
        )

    def __enter__(self) -> Self:
        self._live.start(refresh=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()
        if self._blocks.growing.strip():
            self._console.print(Prose(self._blocks.growing))

    def step(self, step: str) -> None:
        self._spinner.update(text=_STEPS[step])

    def add(self, text: str) -> None:
        is_first = not self._blocks.growing
        finished = self._blocks.add(printable(text))
        if is_first:  # The rest can wait for the next frame.
            self._live.refresh()
        if finished.strip():
            self._console.print(Prose(finished), "")

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        # Lines that have scrolled off the screen cannot be redrawn.
        room = max(console.height - 2, 1)
        ending = Prose(self._blocks.ending(height=room, width=options.max_width))
        for line in console.render_lines(ending, options, pad=False)[-room:]:
            yield from line
            yield Segment.line()
        yield self._spinner


class PlainReply:
    """For a pipe or a file: the reply's own text, and nothing else."""

    def __init__(self, console: Console) -> None:
        self._file = console.file
        self._begun = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._begun:
            print(file=self._file, flush=True)

    def step(self, step: str) -> None:
        pass

    def add(self, text: str) -> None:
        self._begun = True
        print(printable(text), end="", file=self._file, flush=True)
