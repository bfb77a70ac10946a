"""Language style matching: how alike two speakers' shares of nine classes of function word are."""

import re
from collections import Counter
from collections.abc import Iterator

from persona.state.style import words

_LISTS = {
    "personal pronouns": """
        i me my mine myself we us our ours ourselves you your yours yourself yourselves u ur ya
        he him his himself she her hers herself they them their theirs themselves""",
    "impersonal pronouns": """
        it its itself this that these those what whatever which whichever who whoever whom whose
        anybody anyone anything everybody everyone everything nobody nothing somebody someone
        something other others""",
    "articles": "a an the",
    "adverbs": """
        about absolutely actually again almost already also always anyway apparently around back
        basically certainly clearly completely definitely especially even ever exactly extremely
        generally hardly here honestly hopefully how however immediately instead just maybe mostly
        nearly now often only perhaps probably quite rather really seriously simply so sometimes
        soon still there too totally truly usually very well when where why yet""",
    "conjunctions": """
        also although and as because but cos cuz how however if nor or otherwise plus since so
        then though unless until when whenever whereas whether while""",
    "prepositions": """
        about above across after against along among around as at before behind below beneath
        beside besides between beyond by despite down during except for from in inside into near
        of off on onto out outside over since than through throughout till to toward towards under
        unlike until up upon via with within without""",
    "auxiliary verbs": """
        am are be been being is was were become becomes became do does did doing done have has had
        having can could may might must ought shall should will would let""",
    "negations": "no not never none nobody nothing nowhere neither nor nope nah without",
    "quantifiers": """
        all another any bit both couple each either enough entire every extra few fewer half least
        less little lot lots many more most much plenty several some tons whole""",
}
_CLASSES = {name: frozenset(listed.split()) for name, listed in _LISTS.items()}

_NEGATED = re.compile(
    r"(do|does|did|is|are|was|were|has|have|had|could|would|should|must|ca|ai)n'?t"
    r"|(wo|sha|need|dare|might)n't|(can)not"
)
_STEMS = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
_ENDINGS = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would", "s": "is"}
_UNMARKED = {"im": "i'm", "ive": "i've", "youre": "you're", "theyre": "they're", "thats": "that's"}
_NEVER_ZERO = 0.0001


def style_matching(this: str, that: str) -> float | None:
    """From 0 to 1. There is none with a text that has no words."""
    ours, theirs = _percentages(this), _percentages(that)
    if not ours or not theirs:
        return None
    gaps = [abs(a - b) / (a + b + _NEVER_ZERO) for a, b in zip(ours, theirs, strict=True)]
    return 1 - sum(gaps) / len(gaps)


def _percentages(text: str) -> list[float]:
    counts = Counter(part for word in words(text) for part in _spelt_out(word))
    if not (total := counts.total()):
        return []
    return [100 * sum(counts[word] for word in each) / total for each in _CLASSES.values()]


def _spelt_out(word: str) -> Iterator[str]:
    """A contraction counts as the words that it stands for."""
    word = word.casefold().replace("’", "'").lstrip("'")
    if negated := _NEGATED.fullmatch(word):
        verb = negated[1] or negated[2] or negated[3]
        yield from (_STEMS.get(verb, verb), "not")
        return
    stem, _, ending = _UNMARKED.get(word, word).partition("'")
    yield stem
    if (stem, ending) == ("let", "s"):
        yield "us"
    # After a noun, 's is taken for a possessive.
    elif ending in _ENDINGS and (ending != "s" or any(stem in each for each in _CLASSES.values())):
        yield _ENDINGS[ending]
