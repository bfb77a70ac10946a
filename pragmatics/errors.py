"""The package's one error, and the wording that its messages share."""

from collections.abc import Sequence
from difflib import get_close_matches


class PragmaticsError(ValueError):
    """A model or a query that cannot be evaluated. The message names the cause and the fix."""


def unknown(kind: str, name: object, known: Sequence[object]) -> str:
    """The message for a name that is not among `known`, with the nearest one that is."""
    shown = [round(label, 10) if isinstance(label, float) else label for label in known]
    numbers = [label for label in shown if isinstance(label, int | float)]
    if isinstance(name, int | float) and numbers:
        nearest: list[object] = [min(numbers, key=lambda label: abs(label - name))]
    else:
        folded = {str(label).casefold(): label for label in shown}
        nearest = [folded[text] for text in get_close_matches(str(name).casefold()[:200], folded)]
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    choices = ", ".join(map(repr, shown[:24])) + (", …" if len(shown) > 24 else "")
    return f"Unknown {kind} {name!r}.{hint} Choose from {choices}."
