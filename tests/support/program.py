"""The `tactful` command, run as a user would run it."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

import openai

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


@dataclass
class Served:
    process: subprocess.Popen
    url: str

    @property
    def client(self):
        return openai.OpenAI(base_url=f"{self.url}/v1", api_key="unused")


@contextmanager
def serving(*arguments, cwd, env):
    command = [*COMMAND, "serve", "--port", "0", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=cwd, env=env, text=True, **pipes) as process:
        try:
            address = re.search(r"http://\S+", process.stdout.readline())
            assert address, process.stderr.read()
            yield Served(process, address[0])
        finally:
            process.terminate()
