import json

import gguf
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tactful.embedded.header import read_header
from tactful.embedded.weights import model_file
from tactful.errors import TactfulError


def test_weights_keep_their_values_in_llama_cpps_layout(write_checkpoint, tmp_path):
    source = write_checkpoint(tmp_path / "model")
    reader = gguf.GGUFReader(model_file(str(tmp_path / "model"), tmp_path))
    tensors = {tensor.name: tensor for tensor in reader.tensors}
    rotary = [head * 32 + half * 16 + i for head in (0, 1) for i in range(16) for half in (0, 1)]
    for name, origin, rows, kind, tolerance in [
        ("token_embd", "embed_tokens", slice(None), "Q8_0", 0.005),
        ("output_norm", "norm", slice(None), "F32", 0),
        ("blk.0.ffn_down", "layers.0.mlp.down_proj", slice(None), "Q4_0", 0.13),
        ("blk.0.attn_q", "layers.0.self_attn.q_proj", rotary, "Q4_0", 0.13),
        ("blk.0.attn_k", "layers.0.self_attn.k_proj", rotary[:32], "Q4_0", 0.13),
    ]:
        tensor = tensors[f"{name}.weight"]
        assert tensor.tensor_type.name == kind
        values = gguf.dequantize(tensor.data, tensor.tensor_type)
        np.testing.assert_allclose(values, source[f"model.{origin}.weight"][rows], atol=tolerance)


def test_a_folder_is_converted_again_only_when_it_changes(write_checkpoint, tmp_path):
    folder = tmp_path / "model"
    write_checkpoint(folder)
    first = model_file(str(folder), tmp_path)
    written = first.stat().st_mtime_ns
    assert model_file(str(folder), tmp_path).stat().st_mtime_ns == written
    write_checkpoint(folder, max_position_embeddings=512)
    assert read_header(model_file(str(folder), tmp_path)).trained_context == 512


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model_type": "mamba"}, "this model is 'mamba'. Use a GGUF"),
        ({"rope_scaling": {"rope_type": "llama3"}}, "scaled RoPE"),
        ({"hidden_size": "wide"}, "config.json is corrupt: hidden_size"),
    ],
)
def test_what_cannot_be_converted_is_refused(config, message, write_checkpoint, tmp_path):
    write_checkpoint(tmp_path / "model", **config)
    with pytest.raises(TactfulError, match=message):
        model_file(str(tmp_path / "model"), tmp_path)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", "cut off", "model.safetensors is corrupt"),
        ("model.safetensors", None, "no model.*weights"),
        ("config.json", "{", "config.json is corrupt"),
        ("config.json", None, "has no config.json"),
        ("tokenizer.json", json.dumps({"pre_tokenizer": {"type": "Metaspace"}}), "tokenizer"),
        ("tokenizer_config.json", "{}", "no chat template"),
        ("tokenizer_config.json", "{", "tokenizer of model is corrupt"),
    ],
)
def test_a_damaged_folder_is_a_clear_error(file, content, message, write_checkpoint, tmp_path):
    folder = tmp_path / "model"
    write_checkpoint(folder)
    (folder / file).unlink()
    if content is not None:
        (folder / file).write_text(content)
    with pytest.raises(TactfulError, match=message):
        model_file(str(folder), tmp_path)
    assert list(tmp_path.rglob("*.gguf")) == []


@pytest.mark.parametrize("name", ["", "nothing", "/no/such.gguf", "models/missing.gguf", "../a"])
def test_a_missing_path_is_not_looked_for_on_the_hub(name, tmp_path):
    with pytest.raises(TactfulError, match="no model file or folder"):
        model_file(name, tmp_path)


def test_the_header_is_read(tiny_gguf):
    header = read_header(tiny_gguf)
    assert (header.architecture, header.trained_context) == ("llama", 1024)
    assert header.control_tokens == ("<|im_start|>", "<|im_end|>")
    assert "add_generation_prompt" in header.chat_template


@settings(derandomize=True, deadline=None)
@given(at=st.integers(0, 5000), junk=st.binary(min_size=1, max_size=8))
def test_a_damaged_header_is_read_or_refused(tiny_gguf, at, junk):
    content = tiny_gguf.read_bytes()
    damaged = tiny_gguf.with_name("damaged.gguf")
    damaged.write_bytes(content[:at] + junk + content[at + len(junk) :])
    try:
        assert read_header(damaged).architecture == "llama"
    except TactfulError as error:
        assert "is corrupt" in str(error)
