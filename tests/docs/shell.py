"""A real bash, whose programs are functions in this process. Any other program is not found."""

import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

_BASH = shutil.which("bash")
_REAL = ("cat", "cp", "env", "head", "mkdir", "openssl")
_PROGRAM = """#!{bash}
call={calls}/$$
mkdir -p "$call"
cat >"$call/input"
env -0 >"$call/environment"
printf '%s\\0' "${{0##*/}}" "$@" >"$call/words"
echo $$ >&"$ASK"
read -r <&"$ANSWERED" && cat "$call/output"
"""


@dataclass(frozen=True)
class Call:
    arguments: list[str]
    environment: dict[str, str]
    input: bytes


class Shell:
    """Each of `programs` takes a `Call`, and gives its standard output or raises."""

    def __init__(self, scratch: Path, programs):
        self.bin = scratch / "bin"
        self._calls = scratch / "calls"
        self._programs = programs
        self.bin.mkdir()
        for name in _REAL:
            (self.bin / name).symlink_to(shutil.which(name))
        for name in programs:
            source = _PROGRAM.format(bash=_BASH, calls=shlex.quote(str(self._calls)))
            (self.bin / name).write_text(source)
            (self.bin / name).chmod(0o755)

    def run(self, script):
        """Its standard output. The first command to fail raises."""
        (asked, ask), (answered, answer) = os.pipe(), os.pipe()
        pipes = {"PATH": str(self.bin), "ASK": str(ask), "ANSWERED": str(answered)}
        log = self.bin.with_name("log")
        with (
            log.open("wb") as output,
            subprocess.Popen(
                [_BASH, "--norc", "-euo", "pipefail", "-c", script],
                env=os.environ | pipes,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=(ask, answered),
            ) as bash,
            os.fdopen(asked) as calls,
            os.fdopen(answer, "wb", buffering=0) as answers,
        ):
            os.close(ask)
            os.close(answered)
            for number in calls:
                self._answer(self._calls / number.strip())
                answers.write(b"\n")
        assert bash.returncode == 0, f"{script}\n{log.read_text()}"
        return log.read_text()

    def _answer(self, folder):
        name, *arguments = (folder / "words").read_text().split("\0")[:-1]
        variables = (folder / "environment").read_text().split("\0")[:-1]
        environment = dict(each.split("=", 1) for each in variables) | {"PATH": os.environ["PATH"]}
        output = self._programs[name](Call(arguments, environment, (folder / "input").read_bytes()))
        (folder / "output").write_text(output or "")
