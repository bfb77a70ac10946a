import json
import subprocess
import sys
import threading
from contextlib import suppress

import numpy as np
import platformdirs
import psutil
import pytest
from gguf.vocab import bytes_to_unicode
from huggingface_hub import constants
from safetensors.numpy import save_file

from tactful.embedded.convert import convert
from tests.support import program
from tests.tactful.embedded.local_hub import Hub

CHATML = (
    "{% for m in messages %}{{ '<|im_start|>' + m['role'] + '\\n' + m['content'] + '<|im_end|>' }}"
    "{% endfor %}{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}"
    "{% if enable_thinking is not defined or enable_thinking %}THINKING{% endif %}{% endif %}"
)

# Holds a lease until its input closes, and prints what it was given.
USER = """
import sys
from pathlib import Path
kind, subject, cache_dir = sys.argv[1:]
if kind == "redis":
    from tactful.embedded.redis import embedded_redis
    service = embedded_redis(data_dir=Path(subject), cache_dir=Path(cache_dir))
else:
    from tactful.embedded.model import embedded_model
    service = embedded_model(subject, cache_dir=Path(cache_dir))
with service as address:
    try:
        print(getattr(address, "base_url", address), flush=True)
        sys.stdin.read()
    except KeyboardInterrupt:
        print("finishing", flush=True)
        sys.stdin.read()
"""


@pytest.fixture(scope="session")
def user_cache():
    return platformdirs.user_cache_path("tactful")


@pytest.fixture(scope="session")
def write_checkpoint():
    """Writes a real, one-layer model with random weights, and gives its tensors."""

    def write(folder, **config):
        folder.mkdir(parents=True, exist_ok=True)
        vocabulary = {text: i for i, text in enumerate([*bytes_to_unicode().values(), "ab"])}
        added = ["<|im_start|>", "<|im_end|>", "<think>", "</think>"]
        files = {
            "config.json": {
                "model_type": "llama",
                "vocab_size": 264,
                "hidden_size": 64,
                "intermediate_size": 96,
                "num_hidden_layers": 1,
                "num_attention_heads": 2,
                "num_key_value_heads": 1,
                "max_position_embeddings": 1024,
                "rms_norm_eps": 1e-5,
                **config,
            },
            "tokenizer.json": {
                "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
                "model": {"vocab": vocabulary, "merges": ["a b"]},
                "added_tokens": [
                    {"id": i, "content": text, "special": "|" in text}
                    for i, text in enumerate(added, len(vocabulary))
                ],
            },
            "tokenizer_config.json": {"eos_token": "<|im_end|>", "chat_template": CHATML},
        }
        for name, content in files.items():
            (folder / name).write_text(json.dumps(content))
        layer = {
            "input_layernorm": (64,),
            "post_attention_layernorm": (64,),
            "self_attn.q_proj": (64, 64),
            "self_attn.k_proj": (32, 64),
            "self_attn.v_proj": (32, 64),
            "self_attn.o_proj": (64, 64),
            "mlp.gate_proj": (96, 64),
            "mlp.up_proj": (96, 64),
            "mlp.down_proj": (64, 96),
        }
        shapes = {f"layers.0.{name}": shape for name, shape in layer.items()}
        shapes |= {"embed_tokens": (files["config.json"]["vocab_size"], 64), "norm": (64,)}
        random = np.random.default_rng(0)
        tensors = {
            f"model.{name}.weight": random.uniform(-1, 1, shape).astype(np.float16)
            for name, shape in shapes.items()
        }
        save_file(tensors, folder / "model.safetensors")
        return tensors

    return write


@pytest.fixture(scope="session")
def tiny_gguf(write_checkpoint, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    write_checkpoint(folder)
    convert(folder, folder / "tiny.gguf", label="tiny")
    return folder / "tiny.gguf"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with Hub(tmp_path / "repository") as hub:
        hub.folder.mkdir()
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        yield hub
        hub.flowing.set()
        hub.shutdown()


@pytest.fixture
def start_user():
    """Starts another Tactful process that uses a service, as a terminal's foreground job."""
    users = []

    def start(kind, subject, cache_dir, **options):
        command = [sys.executable, "-c", USER, kind, str(subject), str(cache_dir)]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        users.append(subprocess.Popen(command, text=True, process_group=0, **pipes, **options))
        return users[-1]

    yield start
    for user in users:
        with user:
            user.kill()


@pytest.fixture(scope="session")
def processes_in():
    """The live processes that run under a folder, which every service's do in its home."""

    def find(folder, *, running=""):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.cwd().startswith(str(folder)) and running in " ".join(process.cmdline()):
                    found.append(process)
        return found

    return find


@pytest.fixture(scope="session")
def eventually():
    return program.eventually
