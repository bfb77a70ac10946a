from functools import cache

import pytest

from persona.state import StateModel
from reading import Reader


@pytest.fixture(scope="package")
def read():
    reader = Reader()
    return cache(lambda text: reader.read([text])[0])


@pytest.fixture(scope="package")
def model():
    return StateModel("reader")


@pytest.fixture(scope="package")
def after(model, read):
    """The state after some messages, all sent at one time."""

    def after(texts, state=None, time=0, *, big_five=False, model=model):
        state = state or model.blank()
        for text in texts:
            state = model.update(state, text, read(text), time, big_five=big_five)
        return state

    return after
