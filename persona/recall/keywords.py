"""The words of a text, as they are matched."""

import re
import threading
import unicodedata

import Stemmer

_WORD = re.compile(r"\w+")
_local = threading.local()


def keywords(text: str) -> list[str]:
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english")
    return list(
        _local.stemmer.stemWords(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))
    )
