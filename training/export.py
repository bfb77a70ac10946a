"""Writes the encoder as an ONNX graph of onnxruntime's fused and quantised operators."""

from pathlib import Path

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from reading.reader import ENCODER_FILE, TOKENIZER_FILE
from training.encoder import (
    ATTENTION_HEADS,
    EPSILON,
    FROZEN_LAYERS,
    GAIN,
    WIDTH,
    WORD_BLOCK,
    Encoder,
    Layer,
    base_tokenizer,
)
from training.example import TrainingError

MOST_BYTES = 30_000_000
WEIGHT_BLOCK = 128
_FUSED = "com.microsoft"


class Graph:
    """An ONNX graph under construction. Values are names; arrays become initialisers."""

    def __init__(self) -> None:
        self.nodes = []
        self.constants = []

    def add(self, operator: str, *inputs: object, name: str = "", **attributes: object) -> str:
        output = name or f"v{len(self.nodes)}"
        names = [self._name(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _name(self, value: object) -> str:
        if isinstance(value, str):
            return value
        array = value.detach().numpy() if isinstance(value, Tensor) else np.array(value)
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def floats(self, value: object) -> str:
        return self.add("Cast", value, to=TensorProto.FLOAT)

    def linear(self, value: str, weight: Tensor, bias: Tensor, name: str = "") -> str:
        """Eight-bit weights, with activations quantised token by token as the graph runs."""
        blocks = weight.unflatten(1, (-1, WEIGHT_BLOCK))
        scales = blocks.abs().amax(-1, keepdim=True) / 127
        codes = ((blocks / scales).round() + 128).byte()
        shape = {"N": weight.shape[0], "K": weight.shape[1], "block_size": WEIGHT_BLOCK}
        inputs = (value, codes, scales.flatten(), "", "", bias)
        return self.add(
            "MatMulNBits", *inputs, name=name, domain=_FUSED, bits=8, accuracy_level=4, **shape
        )

    def add_and_norm(self, value: str, residual: str, norm: nn.LayerNorm) -> str:
        inputs = (value, residual, norm.weight, norm.bias)
        return self.add("SkipLayerNormalization", *inputs, domain=_FUSED, epsilon=EPSILON)


@torch.no_grad()
def export(encoder: Encoder, folder: Path) -> int:
    """Write the weights and tokenizer, and return their size in bytes."""
    files = {ENCODER_FILE: _serialised(encoder), TOKENIZER_FILE: base_tokenizer().to_str().encode()}
    size = sum(map(len, files.values()))
    if size > MOST_BYTES:
        raise TrainingError(f"The export takes {size:,} bytes; the limit is {MOST_BYTES:,}.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        partial = folder / f"{name}.partial"
        partial.write_bytes(content)
        partial.replace(folder / name)
    return size


def _serialised(encoder: Encoder) -> bytes:
    """The graph takes one window, a row of `reading.tokens` features for each token."""
    graph = Graph()
    words, gaps, cases = (graph.add("Gather", "tokens", column, axis=1) for column in range(3))
    positions = graph.add(
        "Slice", graph.floats(encoder.positions.half()), [0], graph.add("Shape", words)
    )
    hidden = graph.add_and_norm(
        _words(graph, encoder, words), graph.add("Unsqueeze", positions, [0]), encoder.norm
    )
    for n, layer in enumerate(encoder.layers):
        if n == FROZEN_LAYERS:
            hidden = graph.add("Add", hidden, graph.add("Gather", encoder.gaps, gaps))
            hidden = graph.add("Add", hidden, graph.add("Gather", encoder.cases, cases))
        hidden = _layer(graph, layer, hidden)
    hidden = graph.add("Sub", graph.add("Squeeze", hidden, [0]), encoder.centre)
    mean = graph.add("ReduceMean", hidden, [0])
    pooled = graph.add("Concat", graph.add("Slice", hidden, [0], [1]), mean, axis=1)
    for name, head, value in (
        ("text", encoder.text_head, pooled),
        ("tags", encoder.token_head, hidden),
    ):
        graph.add("Gemm", value, GAIN * head.weight, head.bias, transB=1, name=name)
    graph.linear(
        mean, GAIN * encoder.embedding_head.weight, encoder.embedding_head.bias, "embedding"
    )
    tokens = helper.make_tensor_value_info("tokens", TensorProto.INT64, ["length", 3])
    outputs = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None])
        for name in ("text", "tags", "embedding")
    ]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "reader", [tokens], outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(_FUSED, 1)],
        ir_version=9,
    )
    helper.set_model_props(model, {"license": "CC-BY-SA-4.0"})
    return model.SerializeToString()


def _words(graph: Graph, encoder: Encoder, words: str) -> str:
    """Looks up four-bit vectors: the first half in the low bits, the second in the high."""
    low, high = encoder.word_codes.flatten(1).chunk(2, dim=1)
    packed = graph.add("Gather", low | high << 4, words)
    halves = (
        graph.add("BitwiseAnd", packed, np.uint8(15)),
        graph.add("BitShift", packed, np.uint8(4), direction="RIGHT"),
    )
    codes = graph.add("Sub", graph.floats(graph.add("Concat", *halves, axis=1)), np.float32(7.5))
    blocks = graph.add("Reshape", codes, [-1, WIDTH // WORD_BLOCK, WORD_BLOCK])
    scales = graph.floats(graph.add("Gather", encoder.word_scales, words))
    return graph.add("Reshape", graph.add("Mul", blocks, scales), [1, -1, WIDTH])


def _layer(graph: Graph, layer: Layer, hidden: str) -> str:
    parts = zip(layer.qkv.weight.chunk(3), layer.qkv.bias.chunk(3), strict=True)
    qkv = [graph.linear(hidden, weight, bias) for weight, bias in parts]
    attended = graph.add("MultiHeadAttention", *qkv, domain=_FUSED, num_heads=ATTENTION_HEADS)
    mixed = graph.linear(attended, layer.mix.weight, layer.mix.bias)
    hidden = graph.add_and_norm(mixed, hidden, layer.mix_norm)
    inner = graph.add("Gelu", graph.linear(hidden, layer.up.weight, layer.up.bias), domain=_FUSED)
    outer = graph.linear(inner, layer.down.weight, layer.down.bias)
    return graph.add_and_norm(outer, hidden, layer.down_norm)
