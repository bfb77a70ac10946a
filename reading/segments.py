"""From a role for each token to a role for each sentence."""

import re
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from reading.heads import ROLES
from reading.labels import Floats, Role, Segment
from reading.tokens import Ints

_SENTENCE_END = re.compile(r"""\n\s*|[.!?…:]["'”’)\]]*\s+|[。！？：][”」』]?\s*""")
_WORD_START = re.compile(r"""(?<=\s)\S|(?<=[:：,，"“「])[^\s\d]|[“「]""")

# What a change of role costs, in the nats of evidence that the tokens beyond it must supply.
_CHANGE_AT_SENTENCE = 1.0
_CHANGE_AT_PUNCTUATION = 2.0
_CHANGE_AT_WORD = 5.0
# No one token can force a change, however sure the tagger is of it.
_LEAST_PROBABILITY = 0.02
# Own voice inside a work is a stray when there is this much more work on each side of it.
_STRAY_RATIO = 2


def segment(text: str, spans: Ints, roles: Floats) -> tuple[Segment, ...]:
    """Tile `text`, given each token's span and its probability of each role."""
    if not text:
        return ()
    if not len(spans):
        return (Segment(0, len(text), Role.OWN),)
    sentences = {match.end() for match in _SENTENCE_END.finditer(text)}
    words = {match.start() for match in _WORD_START.finditer(text)}
    # A piece runs from one possible cut to the next, and holds at least one token.
    cuts = np.array(sorted({0} | sentences | words))
    owners, first_tokens = np.unique(
        np.searchsorted(cuts, spans[:, 0], side="right") - 1, return_index=True
    )
    starts = [0, *cuts[owners[1:]].tolist()]
    evidence = np.add.reduceat(np.log(np.maximum(roles, _LEAST_PROBABILITY)), first_tokens)
    costs = [
        _CHANGE_AT_SENTENCE if start in sentences else _change_within_sentence(text, start)
        for start in starts
    ]
    path = _likeliest_roles(evidence, costs)
    kept = [
        n
        for n, start in enumerate(starts)
        if n == 0 or start in sentences or path[n] != path[n - 1]
    ]
    bounds = pairwise([*(starts[n] for n in kept), len(text)])
    segments = [Segment(*bound, path[n]) for n, bound in zip(kept, bounds, strict=True)]
    return _absorb_strays(segments)


def _change_within_sentence(text: str, start: int) -> float:
    marked = any(mark in ',;:，"“”「`—–-(' for mark in text[max(start - 2, 0) : start + 1])
    return _CHANGE_AT_PUNCTUATION if marked else _CHANGE_AT_WORD


def _likeliest_roles(evidence: Floats, costs: list[float]) -> list[Role]:
    """Viterbi's algorithm, where `costs[n]` is the price of changing role at piece n."""
    if len(favourites := set(evidence.argmax(axis=1).tolist())) == 1:
        return [ROLES[favourites.pop()]] * len(costs)
    best = np.zeros(len(ROLES))
    changes = 1 - np.eye(len(ROLES))
    origins = []
    for piece, cost in zip(evidence, costs, strict=True):
        options = best - cost * changes
        origins.append(options.argmax(axis=1))
        best = options.max(axis=1) + piece
    path = [int(best.argmax())]
    for origin in reversed(origins[1:]):
        path.append(int(origin[path[-1]]))
    return [ROLES[role] for role in reversed(path)]


def _absorb_strays(segments: list[Segment]) -> tuple[Segment, ...]:
    """Return to the work a stretch in its middle that merely sounds like its author talking."""
    work_before, work_after = 0, sum(s.end - s.start for s in segments if s.role is Role.WORK)
    smoothed: list[Segment] = []
    for role, group in groupby(segments, key=lambda s: s.role):
        run = list(group)
        size = run[-1].end - run[0].start
        if role is Role.WORK:
            work_before, work_after = work_before + size, work_after - size
        stray = role is Role.OWN and min(work_before, work_after) > _STRAY_RATIO * size
        smoothed += [replace(s, role=Role.WORK) for s in run] if stray else run
    return tuple(smoothed)
