"""The model server's process: llama.cpp, set up from the launch in the current folder."""

import math
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import xllamacpp

from tactful.embedded.supervisor import Launch

# A turn's calls follow each other closely and share a long prefix. With several slots, one that
# arrives before the last has hung up lands in another slot and reads the whole prompt again.
_SLOTS = 1
# Holds the prefixes that are not in the slot. llama.cpp's default is 8 GB.
_PROMPT_CACHE_MIB = 768
_WARNINGS_AND_ERRORS = 2


def usable_cores(cpu_limit: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    """The cores this process may use. Threads beyond that wait on each other, at great cost."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    # A container's limit reads "quota period", or "max period" when there is none.
    with suppress(OSError, ValueError):
        quota, period = map(int, cpu_limit.read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return cores


def _parameters(settings: dict[str, Any]) -> Any:
    parameters = xllamacpp.CommonParams()
    parameters.model.path = settings["file"]
    # Replies name the model, by default with the file's path.
    parameters.model_alias = {"embedded"}
    # Weights are repacked for the CPU on loading: mapping the file too would hold them twice.
    parameters.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = usable_cores()

    parameters.hostnames = ["127.0.0.1"]
    parameters.port = settings["port"]
    parameters.api_keys = [settings["api_key"]]
    parameters.ui = False
    parameters.endpoint_slots = False
    parameters.verbosity = _WARNINGS_AND_ERRORS

    parameters.n_ctx = settings["context_tokens"]
    parameters.n_parallel = _SLOTS
    parameters.cache_ram_mib = _PROMPT_CACHE_MIB
    # A hang-up is noticed between batches, and a CPU takes a minute over the default 2,048 tokens.
    parameters.n_batch = parameters.n_ubatch = 128

    parameters.chat_template = settings["chat_template"]
    parameters.enable_reasoning = 0
    parameters.default_template_kwargs = {"enable_thinking": "false"}
    parameters.reasoning_format = xllamacpp.common_reasoning_format.COMMON_REASONING_FORMAT_NONE
    return parameters


def serve(settings: dict[str, Any]) -> None:
    try:
        _server = xllamacpp.Server(_parameters(settings))
    except RuntimeError as error:
        sys.exit(str(error))
    # llama.cpp quotes requests in its errors, so only the start is logged.
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
        os.dup2(nowhere.fileno(), sys.stderr.fileno())
    # There is nothing to save, so SIGTERM need not wait for generation to finish.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    while True:
        signal.pause()


if __name__ == "__main__":
    serve(Launch.read(Path.cwd()).settings)
