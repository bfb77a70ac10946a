"""The words of a text, as they are matched: without case, accents or English endings."""

import re
import unicodedata
from itertools import pairwise

import Stemmer

# Thai and Lao, Burmese, Khmer, kana, Chinese characters, and Korean, whose words carry particles.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U0003ffff"
)
# Python does not count the vowel signs of Indic scripts as letters.
_INDIC = "\u0900-\u0963\u0971-\u0dff"
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_INDIC}])+)")
# Latin, Greek and Cyrillic accents, and the optional vowels of Hebrew and Arabic.
_ACCENT = re.compile("[\u0300-\u036f\u05b0-\u05bd\u05c1\u05c2\u064b-\u0652]")

_GRAMMAR = """
    a an the this that these those some any many much kind type of to in on at for with as by from
    about and or but if so not no is are am was were be been being do does did has have had would
    could should will can what when where who whom whose which why how there again i me my we us
    our you your he him his she her it its they them their s t m d re ve ll don didn
"""
_FUNCTION_WORDS = frozenset(_GRAMMAR.split())
# Japanese writes its grammar in this script, though a few nouns too.
_HIRAGANA = re.compile("[\u3041-\u3096]")


def keywords(text: str) -> list[str]:
    return _stems(_words(text))


def content_keywords(text: str) -> list[str]:
    """The distinct keywords, in order, that are more than grammar."""
    words = [word for word in _words(text) if word not in _FUNCTION_WORDS]
    words = [word for word in words if not _HIRAGANA.search(word)] or words
    return list(dict.fromkeys(_stems(words)))


def _words(text: str) -> list[str]:
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    words: list[str] = []
    for run, word in _WORD.findall(unicodedata.normalize("NFC", bare)):
        # Where nothing marks a word's end, each character and each pair stands in for one.
        words += [word] if word else [*run, *map("".join, pairwise(run))]
    return words


def _stems(words: list[str]) -> list[str]:
    # A stemmer must not be shared between threads, and one without a cache costs nothing to make.
    return list(Stemmer.Stemmer("english", 0).stemWords(words))
