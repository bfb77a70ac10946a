"""A publisher's tokenizer and chat template, as GGUF metadata."""

from pathlib import Path
from typing import Any

import gguf

from tactful.embedded.checkpoint import USE_GGUF, read_json
from tactful.errors import TactfulError

_LLAMA3_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# llama.cpp has its pre-tokenizers built in, and knows each by a name.
_PRE_TOKENIZERS = {
    (_LLAMA3_WORDS, "ByteLevel"): "llama-bpe",
    ("Digits", "ByteLevel"): "smollm",
}


def add_vocabulary(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_pre_tokenizer(tokenizer))

    entries = {i: (text, gguf.TokenType.NORMAL) for text, i in tokenizer["model"]["vocab"].items()}
    for token in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        entries[token["id"]] = (token["content"], kind)
    tokens = [entries.get(i, (f"[PAD{i}]", gguf.TokenType.UNUSED)) for i in range(size)]
    writer.add_token_list([text for text, _ in tokens])
    writer.add_token_types([kind for _, kind in tokens])

    special = gguf.SpecialVocab(folder, load_merges=True, n_vocab=size)
    if special.chat_template is None:
        raise TactfulError("This model has no chat template. Use its instruction-tuned version.")
    # Left unsaid, llama.cpp starts every "llama-bpe" prompt with a BOS token.
    special.add_special_token.setdefault("bos", False)
    special.add_to_gguf(writer, quiet=True)


def _pre_tokenizer(tokenizer: dict[str, Any]) -> str:
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    recipe = tuple(step.get("pattern", {}).get("Regex", step["type"]) for step in steps)
    if recipe not in _PRE_TOKENIZERS:
        raise TactfulError(f"Tactful cannot convert this model's tokenizer. {USE_GGUF}")
    return _PRE_TOKENIZERS[recipe]
