import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from reading.reader import TOKENIZER_FILE, WEIGHTS
from reading.tokens import END, POSITIONS, Case, Gap, Tokens, tokenize, windows


@pytest.fixture(scope="module")
def tokenizer():
    return Tokenizer.from_file(WEIGHTS / TOKENIZER_FILE).compile()


@settings(derandomize=True)
@given(st.integers(0, 3000))
def test_windows_read_every_token_once_and_see_both_ends(length):
    ids = np.arange(length)
    tokens = Tokens(np.c_[ids, 0 * ids, 0 * ids], np.c_[ids, ids + 1])
    read = []
    for window in windows(length):
        features = window.features(tokens)
        assert len(features) <= POSITIONS
        assert {*ids[:8], *ids[-8:]} <= set(features[1:-1, 0])
        read += features[window.core_rows, 0].tolist()
    assert read == ids.tolist()


def test_layout_and_case_survive(tokenizer):
    tokens = tokenize(tokenizer, "My poem:\n\nROSES are\nred")
    assert tokens.features[:, 1:].tolist() == [
        [Gap.NONE, Case.TITLE],
        [Gap.SPACE, Case.LOWER],
        [Gap.NONE, Case.LOWER],
        [Gap.PARAGRAPH, Case.UPPER],
        [Gap.SPACE, Case.LOWER],
        [Gap.LINE, Case.LOWER],
    ]


def test_an_emoji_is_read_by_its_name(tokenizer):
    ids = tokenize(tokenizer, "dead💀").features[:, 0].tolist()
    assert tokenizer.decode_tokens(ids) == ["dead", "skull"]


def test_a_typed_control_token_is_only_text(tokenizer):
    assert END not in tokenize(tokenizer, "one [SEP] two").features[:, 0]
