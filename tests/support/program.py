"""The `tactful` command, run as a user would run it."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import openai
import psutil

COMMAND = [sys.executable, "-m", "tactful"]
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def environment(**settings):
    """This process's environment, with these TACTFUL_* settings and no others."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("TACTFUL_")}
    return inherited | {f"TACTFUL_{name.upper()}": str(value) for name, value in settings.items()}


def run(*arguments, cwd, stdin="", **settings):
    return subprocess.run(
        [*COMMAND, *arguments],
        cwd=cwd,
        env=environment(**settings),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=120,
    )


def eventually(condition):
    """The condition's first true value."""
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result


@dataclass
class Served:
    process: subprocess.Popen
    log_file: Path
    url: str = ""

    def wait_until_ready(self):
        address = re.search(r"http://\S+", self.process.stdout.readline())
        assert address, self.log
        self.url = address[0]

    @property
    def client(self):
        return openai.OpenAI(base_url=f"{self.url}/v1", api_key="unused")

    @property
    def log(self):
        """Standard error so far."""
        return self.log_file.read_text()

    @property
    def records(self):
        """The log's whole lines, which must all be JSON."""
        return [json.loads(line) for line in self.log.split("\n")[:-1]]

    @property
    def workers(self):
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if "--multiprocessing-fork" in child.cmdline()]


@contextmanager
def launched(*arguments, cwd, env):
    """`tactful serve`, in a process group of its own, like a terminal's foreground job."""
    command = [*COMMAND, "serve", "--port", "0", *arguments]
    options = {"cwd": cwd, "env": env, "text": True, "process_group": 0}
    # Not a pipe, which would fill up and stop the server.
    with (
        tempfile.NamedTemporaryFile("a") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, **options) as process,
    ):
        try:
            yield Served(process, Path(log.name))
        finally:
            process.terminate()


@contextmanager
def serving(*arguments, cwd, env):
    with launched(*arguments, cwd=cwd, env=env) as served:
        served.wait_until_ready()
        yield served
