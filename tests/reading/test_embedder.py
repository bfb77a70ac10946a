import shutil

import numpy as np
import pytest
from platformdirs import user_cache_path

from reading import ReadingError
from reading.embedder import TOKENIZER_FILE, Embedder
from tactful.embedded.embedder import embedder_folder


@pytest.fixture(scope="module")
def folder():
    return embedder_folder(user_cache_path("tactful"))


@pytest.fixture(scope="module")
def embedder(folder):
    return Embedder(folder)


def test_any_text_gets_a_unit_vector_that_no_other_moves(embedder):
    texts = ["my dog", "", "\ud800", "小雪" * 5000, "x" * 100_000]
    rows = embedder.embed(texts)
    assert (rows.dtype, rows.shape) == (np.float32, (5, embedder.dimensions))
    assert np.linalg.norm(rows, axis=1) == pytest.approx(1, abs=1e-5)
    assert np.array_equal(rows[:1], embedder.embed(texts[:1]))
    assert embedder.embed([]).shape == (0, embedder.dimensions)


def test_meaning_counts_even_at_the_close_of_a_long_text(embedder):
    filler = "The meeting went on as planned. " * 500
    texts = ["my dog", "our puppy", "a tax form", filler + "Our puppy barks. " * 5, filler]
    query, *rows = embedder.embed(texts)
    puppy, tax, closed, plain = np.array(rows) @ query
    assert puppy > tax + 0.3
    assert closed > plain + 0.05


def test_the_name_follows_the_files(embedder, folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    assert Embedder(copy).name == embedder.name
    with (copy / TOKENIZER_FILE).open("a") as file:
        file.write("\n")
    assert Embedder(copy).name != embedder.name
    with pytest.raises(ReadingError, match="is missing"):
        Embedder(tmp_path)
