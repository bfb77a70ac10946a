"""Trains everything in `persona/state/weights.npz`.

python -m training.user_state DATA_DIR
"""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from persona.state.features import features, own_voice, view
from persona.state.style import cues, style_of, words
from persona.state.weights import FILE, Array, Weights, apply
from reading import Reader, Reading
from training import traits
from training.example import TrainingError
from training.public import PublicData
from training.user_state_moods import MoodTexts, mood_texts, spells
from training.user_state_network import Recipe, conversations, train
from training.user_state_texts import Speaker, read_all, speakers

Readings = Mapping[str, Reading]

_VIEW_COMPONENTS = 32
_STYLE_COMPONENTS = 8


def learn(data: PublicData, reader: Reader) -> Weights:
    talkers, campers = speakers(data, test=False), traits.campers(data)
    moods, (examples, grades) = mood_texts(data), traits.style_examples()
    talk = [text for each in talkers for text in each.texts]
    bargaining = [text for each in campers for text in each.texts]
    readings = read_all(reader, talk + moods.every + bargaining + examples)
    pools = moods.pools(readings)

    embedding = len(readings[talk[0]].embedding)
    rows = np.array([features(text, readings[text]) for text in talk + moods.every])
    view_head = traits.projection(rows, embedding, _VIEW_COMPONENTS)
    chats = conversations(
        [views(view_head, each.texts, readings) for each in talkers],
        [each.sentiments for each in talkers],
    )
    by_mood = [views(view_head, pool, readings) for pool in pools]
    network = train(chats, spells(by_mood, views(view_head, moods.calm, readings)), Recipe())

    narrow = style_projection(ordinary_texts(moods, talkers), readings)
    fitted = traits.ridge(apply(narrow, cue_rows(examples, readings)), grades)
    # Without the intercept, an ordinary message scores .5.
    style_head = narrow @ fitted[:-1]
    people = [each.texts for each in talkers] + [each.texts for each in campers]
    written = [styles(style_head, texts, readings) for texts in people]

    evidence, answers = big_five_rows(view_head, style_head, campers, readings)
    errors, shown = traits.verdicts(evidence, answers)
    return Weights(
        view_head=view_head,
        recurrent=network["recurrent"],
        incoming=network["incoming"],
        sentiment_head=network["sentiment_head"],
        mood_head=network["mood_head"],
        style_head=style_head,
        style_spread=traits.spread([each for each in written if len(each) > 1]),
        # What would never be shown is not worked out either.
        big_five_head=traits.standard_ridge(evidence, answers) * shown,
        big_five_errors=errors,
        big_five_shown=shown,
    )


def ordinary_texts(moods: MoodTexts, talkers: Sequence[Speaker]) -> list[str]:
    """About as many messages of small talk as messages to an assistant."""
    return moods.labelled[0] + [text for each in talkers for text in each.texts][::4]


def style_projection(ordinary: Sequence[str], readings: Readings) -> Array:
    embedding = len(readings[ordinary[0]].embedding)
    rows = [cues(own_voice(t, readings[t]), readings[t]) for t in _voiced(ordinary, readings)]
    return traits.projection(np.array(rows), embedding, _STYLE_COMPONENTS)


def cue_rows(texts: Sequence[str], readings: Readings) -> Array:
    return np.array([cues(text, readings[text]) for text in texts])


def views(head: Array, texts: Sequence[str], readings: Readings) -> Array:
    return np.array([view(head, text, readings[text]) for text in texts])


def styles(head: Array, texts: Sequence[str], readings: Readings) -> Array:
    return np.array(
        [style_of(head, own_voice(t, readings[t]), readings[t]) for t in _voiced(texts, readings)]
    )


def big_five_rows(
    view_head: Array, style_head: Array, campers: Sequence[traits.Camper], readings: Readings
) -> tuple[Array, Array]:
    """Each person's average message, and their answers to the survey."""
    evidence, answers = [], []
    for each in campers:
        if texts := _voiced(each.texts, readings):
            rows = np.hstack(
                [views(view_head, texts, readings), styles(style_head, texts, readings)]
            )
            evidence.append(rows.mean(0))
            answers.append(each.big_five)
    return np.array(evidence), np.array(answers)


def _voiced(texts: Sequence[str], readings: Readings) -> list[str]:
    return [text for text in texts if words(own_voice(text, readings[text]))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    try:
        learn(PublicData(parser.parse_args().data_dir), Reader()).save()
    except TrainingError as error:
        parser.error(str(error))
    print(f"Wrote {FILE}. Measure it with `python -m benchmarks.user_state DATA_DIR`.")
