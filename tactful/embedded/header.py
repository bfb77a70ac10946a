"""The facts about a model that its GGUF file's header gives."""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from gguf import GGUFValueType, TokenType

from tactful.errors import TactfulError

_NUMBERS = {
    GGUFValueType.UINT8: "<B",
    GGUFValueType.INT8: "<b",
    GGUFValueType.UINT16: "<H",
    GGUFValueType.INT16: "<h",
    GGUFValueType.UINT32: "<I",
    GGUFValueType.INT32: "<i",
    GGUFValueType.UINT64: "<Q",
    GGUFValueType.INT64: "<q",
    GGUFValueType.FLOAT32: "<f",
    GGUFValueType.FLOAT64: "<d",
    GGUFValueType.BOOL: "<?",
}
# Far above any real value. A damaged length must not make a whole file of weights be read.
_LONGEST = 2**25


@dataclass(frozen=True)
class Header:
    architecture: str
    trained_context: int
    chat_template: str | None
    control_tokens: tuple[str, ...]


def read_header(file: Path) -> Header:
    # gguf.GGUFReader makes arrays for each vocabulary entry, which costs seconds on every start.
    try:
        with file.open("rb") as stream:
            fields = _fields(stream)
        architecture = fields["general.architecture"]
        kinds = fields.get("tokenizer.ggml.token_type", [])
        tokens = zip(fields["tokenizer.ggml.tokens"], kinds, strict=False)
        return Header(
            architecture,
            fields[f"{architecture}.context_length"],
            fields.get("tokenizer.chat_template"),
            tuple(token for token, kind in tokens if kind == TokenType.CONTROL),
        )
    except (KeyError, TypeError, ValueError, struct.error) as error:
        raise TactfulError(f"{file} is corrupt, or is not a language model in GGUF.") from error


def _fields(stream: BinaryIO) -> dict[str, Any]:
    magic, version, _tensors, count = struct.unpack("<4sIQQ", stream.read(24))
    if magic != b"GGUF" or version not in (2, 3):
        raise ValueError("not GGUF")
    return {_text(stream): _value(stream, _kind(stream)) for _ in range(count)}


def _value(stream: BinaryIO, kind: int) -> Any:
    if kind == GGUFValueType.STRING:
        return _text(stream)
    if kind == GGUFValueType.ARRAY:
        item_kind = _kind(stream)
        return [_value(stream, item_kind) for _ in range(_length(stream))]
    layout = _NUMBERS[GGUFValueType(kind)]
    return struct.unpack(layout, stream.read(struct.calcsize(layout)))[0]


def _kind(stream: BinaryIO) -> int:
    return int(struct.unpack("<I", stream.read(4))[0])


def _length(stream: BinaryIO) -> int:
    (length,) = struct.unpack("<Q", stream.read(8))
    if length > _LONGEST:
        raise ValueError("impossible length")
    return int(length)


def _text(stream: BinaryIO) -> str:
    return stream.read(_length(stream)).decode(errors="replace")
