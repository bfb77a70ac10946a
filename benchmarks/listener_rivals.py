"""What the listener is measured against. Each rival says whether a jab is banter."""

import json
import time
from collections.abc import Callable, Sequence

import numpy as np
from platformdirs import user_cache_path
from scipy.optimize import minimize
from scipy.special import log_expit

from agent.exchange import Message, Usage
from agent.listening.cues import cues
from agent.listening.jabs import Slip
from benchmarks.listener_cases import Case
from benchmarks.running import run
from persona.person import digest
from tactful.settings import DEFAULT_MODEL, Settings
from tactful.wiring import Wiring
from training.metrics import Array

ANSWERS = user_cache_path("tactful") / "benchmarks" / "listener.jsonl"

_TASK = """\
You will read a chat between a user and an AI. The user's last message is a jab at the AI. Decide \
whether it is banter (friendly teasing, with no ill will) or an insult (meant to hurt or demean). \
Weigh how the user has treated the AI so far, what the AI just did, and how harsh the words are. \
Answer with one word: banter or insult."""
_PENALTIES = (0.1, 0.3, 1, 3, 10, 30)
_FOLDS = 5


def reader_alone(case: Case) -> bool:
    return case.readings[-1].tease > case.readings[-1].hostility


def regression(tuning: Sequence[Case]) -> Callable[[Case], bool]:
    """Logistic, with its L2 penalty chosen by cross-validation. A pair stays in one fold."""
    raw = np.array([_features(case) for case in tuning])
    mean, spread = raw.mean(0), raw.std(0) + 1e-9

    def scaled(case: Case) -> Array:
        return np.append((_features(case) - mean) / spread, 1)

    signed = np.array([scaled(case) * (1 if case.label == "banter" else -1) for case in tuning])
    folds = np.unique([case.cluster for case in tuning], return_inverse=True)[1] % _FOLDS

    def fitted(rows: Array, penalty: float) -> Array:
        def loss(w: Array) -> float:
            return float(penalty * w[:-1] @ w[:-1] / 2 - log_expit(rows @ w).sum())

        return minimize(loss, np.zeros(rows.shape[1]), method="L-BFGS-B").x

    def held_out(penalty: float) -> float:
        margins = (signed[folds == k] @ fitted(signed[folds != k], penalty) for k in range(_FOLDS))
        return float(sum(log_expit(margin).sum() for margin in margins))

    weights = fitted(signed, max(_PENALTIES, key=held_out))
    return lambda case: bool(scaled(case) @ weights > 0)


def language_model(cases: Sequence[Case], seconds: float) -> list[bool] | None:
    """Its answers, or None if time ran out. They are kept on disk, so a rerun carries on."""
    name = Settings().model or DEFAULT_MODEL
    prompts = [_prompt(case) for case in cases]
    keys = [digest(name, *(message.content for message in prompt)) for prompt in prompts]
    ANSWERS.parent.mkdir(parents=True, exist_ok=True)
    ANSWERS.touch()
    known = dict(map(json.loads, ANSWERS.read_bytes().splitlines()))
    missing = {key: prompt for key, prompt in zip(keys, prompts, strict=True) if key not in known}
    deadline = time.monotonic() + seconds

    async def ask(wiring: Wiring) -> None:
        for key, prompt in missing.items():
            if time.monotonic() > deadline:
                return
            stream = wiring.model.stream(prompt, usage=Usage(), max_tokens=4, temperature=0)
            known[key] = "".join([piece async for piece in stream])
            with ANSWERS.open("a") as file:
                print(json.dumps([key, known[key]]), file=file)

    if missing and seconds > 0:
        run(ask)
    if not known.keys() >= set(keys):
        return None
    return ["banter" in known[key].lower() for key in keys]


def _features(case: Case) -> Array:
    """The listener's cues: of the jab, of the message before, of all before, and the slip."""
    *earlier, last = (list(cues(reading).values()) for reading in case.readings[::2])
    slip = Slip.shown_by(*case.readings[-3:])
    return np.hstack([last, earlier[-1], np.mean(earlier, 0), slip.small, slip.serious])


def _prompt(case: Case) -> list[Message]:
    lines = (f"{('User', 'AI')[n % 2]}: {text}" for n, text in enumerate(case.texts))
    return [Message("system", _TASK), Message("user", "\n".join(lines))]
