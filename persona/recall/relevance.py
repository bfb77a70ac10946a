"""Whether a message is close enough to a query to be put in a prompt unasked.

A cosine alone will not do: "hi" is very close to every earlier greeting. So the directions that
small talk spans are taken out of the query, and only what is left of it can match.
"""

import numpy as np

from persona.recall.index import Mask
from persona.recall.keywords import keywords
from persona.recall.view import View
from reading.embedder import Embedder
from reading.labels import Floats

_SMALL_TALK = (
    *("hi", "hello there!", "hey, how are you?", "good morning", "what's up?", "thanks!"),
    *("thank you so much", "ok", "yes", "no", "sure, sounds good", "haha", "wow, that's great"),
    *("sorry", "bye, see you later", "good night", "can you help me?", "tell me more", "I see"),
)
# To an English model all texts in one other language look alike, which is no sign of a topic.
_OTHER_LANGUAGES = (
    *("hola, ¿cómo estás? gracias", "bonjour, ça va ? merci", "hallo, wie geht es dir? danke"),
    *("привет, как дела? спасибо", "你好，谢谢", "こんにちは、ありがとう", "안녕하세요"),
)
# A query that lies this far inside the span of small talk is small talk.
_MOSTLY_SMALL_TALK = 0.5
_KEYWORD_SHARE = 0.25
_THRESHOLD = 0.28
# Enough without the vector, which does not cover the middle of a long message.
_MOST_KEYWORDS = 0.75


class Relevance:
    def __init__(self, embedder: Embedder) -> None:
        self._span, _ = np.linalg.qr(embedder.embed(_SMALL_TALK + _OTHER_LANGUAGES).T)

    def substance(self, query: Floats) -> Floats:
        """What is left of a unit vector without small talk: nothing, if it was mostly that."""
        shares = query @ self._span
        if np.linalg.norm(shares[: len(_SMALL_TALK)]) > _MOSTLY_SMALL_TALK:
            return np.zeros_like(query)
        return np.asarray(query - self._span @ shares, dtype=np.float32)


def relevant(view: View, query: str, closeness: Floats, coverage: Floats) -> Mask:
    """From each message's product with the query's substance, and its share of the keywords."""
    own = (closeness + _KEYWORD_SHARE * coverage >= _THRESHOLD) | (coverage >= _MOST_KEYWORDS)
    # "Biscuit" means nothing without the question that it answers.
    close = own | (view.earlier((own & view.asks).astype(np.float32), 1) > 0)
    # A message that only repeats the query's words has nothing to add.
    unsaid = view.length.copy()
    for word in set(keywords(query)):
        positions, counts = view.occurrences(word)
        unsaid[positions] -= counts
    return close & (unsaid > 0)
