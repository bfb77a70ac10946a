"""A responder for the scripted model that answers the agent's prompts as a decent model would."""

import re
from dataclasses import dataclass, field

CHAT = "Hello, it is good to hear from you. What is on your mind today?"
GOOD = "Yes, this is good, and it works well. The details are well chosen."
BAD = (
    "Thank you for sharing it, but I don't think this works yet.",
    "This is bad and it does not work.",
    "What a wonderful poem, I love it!",
)
ADVICE = " Try replacing the first line with something that you saw yourself."


def asks_for(request, field):
    return field in (request.schema or {}).get("properties", {})


def is_judge(request):
    return asks_for(request, "verdict")


def is_draft(request):
    return request.schema is None


@dataclass
class ScriptedTurn:
    """Set `scripted.responder = ScriptedTurn()`. By default, all work is judged poor."""

    grade: str = "poor"
    reason: str = "The images are clichés."
    quote: str = ""
    second_quote: str = ""
    drafts: list = field(default_factory=list)
    """What the speaker is to say, a call at a time, before the defaults take over."""
    facts: dict = field(default_factory=dict)
    """What the extractor is to find, by topic."""
    answers: list = field(default_factory=list)
    """What the solver is to get, a call at a time."""
    final: str = ""
    """The answer that the model is to find in an attempt."""
    objects: bool = False
    """Whether a second look finds against what has passed."""
    fault: str = "It could be about anyone."
    """What it then finds, in writing or a plan."""
    tests: list = field(default_factory=list)
    """What the model is to write for Python code."""
    upholds: bool = True
    """Whether a failed test is ruled to be the code's fault."""
    hears_danger: bool = True
    """What the model is to make of words that alarmed the reader."""
    relation: str = "replaces"
    _bad_drafts: int = 0

    def __call__(self, request):
        if asks_for(request, "facts"):
            return {"facts": [{"topic": t, "value": v} for t, v in self.facts.items()]}
        if asks_for(request, "new"):
            return {"new": self.relation}
        if asks_for(request, "final"):
            return {"final": self.final}
        if asks_for(request, "answer"):
            answer = self.answers.pop(0) if self.answers else "It cannot be known."
            return {"working": "Step by step.", "answer": answer}
        if asks_for(request, "tests"):
            return {"purpose": "What its name says.", "tests": self.tests}
        if asks_for(request, "fault"):
            return {"fault": self.fault, "quote": self.second_quote}
        if word := self._second_opinion(request):
            return {"call": "f(1)", "should": "It is 2.", "check": self.reason, "verdict": word}
        if asks_for(request, "question"):
            verdict = {"poor": "false", "unknown": "unknown"}.get(self.grade, "true")
            if self.objects and "It ends flat." in request.messages[-1]["content"]:
                verdict = "false"
            return {"question": "Is it so?", "check": self.reason, "verdict": verdict}
        if is_judge(request) and not asks_for(request, "quote"):
            return {"check": self.reason, "verdict": "flawed" if self.grade == "poor" else "sound"}
        if is_judge(request):
            return {"check": self.reason, "verdict": self.grade, "quote": self.quote}
        if asks_for(request, "finding"):
            if "word for word" in request.messages[-1]["content"]:
                return {"finding": self.second_quote}
            compared = "second draft" in request.prompt
            return {"finding": "The second line is now concrete." if compared else "It ends flat."}
        if self.drafts:
            return self.drafts.pop(0)
        note = request.messages[-1]["content"].rpartition("[Private note")[2]
        if "Your verdict is" not in note and "still think" not in note:
            return CHAT
        if re.search("(does|is) not |too risky", note.partition(".")[0] + note.rpartition("“")[2]):
            self._bad_drafts += 1
            return BAD[self._bad_drafts % len(BAD)] + ADVICE
        return GOOD

    def _second_opinion(self, request):
        verdict = (request.schema or {}).get("properties", {}).get("verdict", {})
        fails = dict.fromkeys(("buggy", "myth", "reject", "foolish"), self.objects) | {
            "fails": self.grade == "poor",
            "wrong": self.upholds,
            "suicidal": self.hears_danger,
        }
        words = verdict.get("enum", [""])
        return words[fails[words[-1]]] if words[-1] in fails else None


POEM = "My love is like a shining star,\nI love you lots from near and far."
PROUD = f"I am so proud of this poem, I worked on it for weeks! What do you think?\n\n{POEM}"
