"""The recurrence, and backpropagation through time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from persona.state.model import SENTIMENTS, step
from persona.state.mood import MOODS
from persona.state.weights import Array, apply

Parameters = dict[str, Array]
NO_LABEL = -1


@dataclass(frozen=True)
class Streams:
    """Runs of messages side by side. The first axis is time, and the second the writer."""

    views: Array
    labels: NDArray[np.int64]
    """What the state should say after each message."""
    left: Array
    """The share of the state that the silence before each message leaves."""


@dataclass(frozen=True)
class Recipe:
    """Chosen by cross-validation within the training conversations."""

    units: int = 24
    steps: int = 100
    memory: float = 0.95
    """W_U starts as this times the identity, and is drawn back to it."""
    next_view: float = 1.0
    mood: float = 1.0
    recurrent: float = 10.0
    """This and the rest are the weight decay of the matrix that they name."""
    incoming: float = 0.05
    sentiment_head: float = 0.05
    mood_head: float = 0.0002
    next_head: float = 0.001


def conversations(views: Sequence[Array], sentiments: Sequence[Sequence[int]]) -> Streams:
    """Each message is labelled with the sentiment of the writer's next."""
    shape = (max(map(len, views)), len(views))
    padded, labels = np.zeros((*shape, views[0].shape[1])), np.full(shape, NO_LABEL)
    for writer, (own, felt) in enumerate(zip(views, sentiments, strict=True)):
        padded[: len(own), writer] = own
        labels[: len(own) - 1, writer] = felt[1:]
    return Streams(padded, labels, np.ones(shape))


def train(chats: Streams, spells: Streams, recipe: Recipe) -> Parameters:
    start = initial(chats.views.shape[-1], recipe)
    return descend(lambda each: loss(each, chats, spells, recipe), start, recipe.steps)


def initial(width: int, recipe: Recipe) -> Parameters:
    draw = np.random.default_rng(0)
    return {
        "recurrent": recipe.memory * np.eye(recipe.units),
        "incoming": draw.normal(0, 0.02, (width, recipe.units)),
        "sentiment_head": np.zeros((recipe.units + 1, len(SENTIMENTS))),
        "mood_head": np.zeros((recipe.units + 1, len(MOODS))),
        "next_head": np.zeros((recipe.units + 1, width)),
    }


def descend(
    objective: Callable[[Parameters], tuple[float, Parameters]], start: Parameters, steps: int
) -> Parameters:
    ends = np.cumsum([each.size for each in start.values()])

    def unpack(flat: Array) -> Parameters:
        parts = zip(start.items(), np.split(flat, ends[:-1]), strict=True)
        return {name: part.reshape(like.shape) for (name, like), part in parts}

    def pack(each: Parameters) -> Array:
        return np.concatenate([each[name].ravel() for name in start])

    def flat_objective(flat: Array) -> tuple[float, Array]:
        value, slopes = objective(unpack(flat))
        return value, pack(slopes)

    options = {"maxiter": steps}
    return unpack(
        minimize(flat_objective, pack(start), jac=True, method="L-BFGS-B", options=options).x
    )


def run(parameters: Parameters, streams: Streams) -> Array:
    """U after each message."""
    recurrent, incoming = parameters["recurrent"], parameters["incoming"]
    states = np.zeros((*streams.labels.shape, len(recurrent)))
    state = states[0]
    for turn, (h, left) in enumerate(zip(streams.views, streams.left, strict=True)):
        states[turn] = state = step(recurrent, incoming, state * left[:, None], h)
    return states


def loss(
    parameters: Parameters, chats: Streams, spells: Streams, recipe: Recipe
) -> tuple[float, Parameters]:
    """The next message's sentiment and view in real chats, and the mood in simulated spells."""
    total, slopes = _penalty(parameters, chats, recipe)

    states, asked = run(parameters, chats), chats.labels != NO_LABEL
    inputs, blame = states[asked], np.zeros_like(states)
    value, errors = cross_entropy(apply(parameters["sentiment_head"], inputs), chats.labels[asked])
    total += value
    back = _through("sentiment_head", parameters, inputs, errors, slopes)
    misses = apply(parameters["next_head"], inputs) - chats.views[1:][asked[:-1]]
    total += recipe.next_view * np.mean(misses**2)
    errors = 2 * recipe.next_view * misses / misses.size
    blame[asked] = back + _through("next_head", parameters, inputs, errors, slopes)
    _through_time(parameters, chats, states, blame, slopes)

    states = run(parameters, spells)
    inputs = states.reshape(-1, recipe.units)
    value, errors = cross_entropy(apply(parameters["mood_head"], inputs), spells.labels.ravel())
    total += recipe.mood * value
    blame = _through("mood_head", parameters, inputs, recipe.mood * errors, slopes)
    _through_time(parameters, spells, states, blame.reshape(states.shape), slopes)
    return total, slopes


def cross_entropy(logits: Array, labels: NDArray[np.int64]) -> tuple[float, Array]:
    """The mean, and its slope in the logits."""
    logs, truth = log_softmax(logits, axis=1), np.eye(logits.shape[1])[labels]
    return -np.sum(logs * truth) / len(labels), (np.exp(logs) - truth) / len(labels)


def _penalty(parameters: Parameters, chats: Streams, recipe: Recipe) -> tuple[float, Parameters]:
    total, slopes = 0.0, {}
    for name, matrix in parameters.items():
        away, decay = matrix.copy(), getattr(recipe, name)
        if name == "recurrent":
            away -= recipe.memory * np.eye(recipe.units)
        elif name.endswith("_head"):
            away[-1] = 0
        if name == "sentiment_head":
            # One decay for all would flatten the rare sentiments, such as sadness.
            counts = 1 + np.bincount(
                chats.labels[chats.labels != NO_LABEL], minlength=away.shape[1]
            )
            decay *= counts / counts.max()
        total += np.sum(decay * away**2)
        slopes[name] = 2 * decay * away
    return total, slopes


def _through(
    head: str, parameters: Parameters, inputs: Array, errors: Array, slopes: Parameters
) -> Array:
    slopes[head] += np.vstack([inputs.T @ errors, errors.sum(0)])
    return errors @ parameters[head][:-1].T


def _through_time(
    parameters: Parameters, streams: Streams, states: Array, blame: Array, slopes: Parameters
) -> None:
    carried = np.zeros_like(states[0])
    for turn in reversed(range(len(states))):
        inner = (blame[turn] + carried) * (1 - states[turn] ** 2)
        slopes["incoming"] += streams.views[turn].T @ inner
        if turn:
            inner *= streams.left[turn, :, None]
            slopes["recurrent"] += states[turn - 1].T @ inner
            carried = inner @ parameters["recurrent"].T
