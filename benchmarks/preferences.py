"""How often a standing request, such as "keep it short", becomes the person's choice.

python -m benchmarks.preferences

The messages are the reader's test examples, which it was neither trained nor calibrated on.
"""

from agent.acquaintance import requested
from benchmarks.figures import share, show
from reading import Reader
from training.written import written

CHOICES = {
    "wants_blunt": ("tone", "candid"),
    "wants_gentle": ("tone", "gentle"),
    "wants_short": ("length", "short"),
    "wants_detail": ("length", "long"),
}


def main() -> None:
    messages = [each for each in written("test") if each.move and not each.has("foreign")]
    taken, mistaken, unasked = [], [], []
    for message, reading in zip(messages, Reader().read([m.text for m in messages]), strict=True):
        asked = {choice for label, choice in CHOICES.items() if message.has(label)}
        made = set(requested(reading).items())
        taken += [choice in made for choice in asked]
        (mistaken if asked else unasked).append(bool(made - asked))
    outcomes = {
        "A request is taken up": taken,
        "A message with a request sets something else": mistaken,
        "A message with none sets something": unasked,
    }
    show([("Outcome", "Cases"), *((k, share(sum(v), len(v))) for k, v in outcomes.items())])


if __name__ == "__main__":
    main()
