"""What is held about a person, laid out for 80 columns."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from persona import Choices
from persona.dossier import About
from tactful.terminal.text import plain


def about(held: About) -> RenderableType:
    table = Table.grid(padding=(1, 2, 0, 0), collapse_padding=False)
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    table.add_row("Facts", Group(*_facts(held)) if held.facts else "None.")
    table.add_row("Mood", held.mood.word or "Nothing remarkable.")
    table.add_row("Traits", plain("\n".join(_traits(held))))
    table.add_row("Choices", plain(choices(held.choices)))
    table.add_row("Messages", f"{held.message_count:,} kept.")
    return table


def choices(chosen: Choices) -> str:
    words = {True: "on", False: "off", None: "auto"}
    fields = chosen.model_dump(exclude={"traits"}) | {"memory": chosen.memory is not False}
    return ", ".join(f"{name} {words.get(value, value)}" for name, value in fields.items())


def _facts(held: About) -> Iterator[Text]:
    for fact in held.facts:
        yield plain(f"{fact.id}  {fact}")
        yield plain(f"“{fact.quote}”" if fact.quote else "Entered directly.", "dim")


def _traits(held: About) -> Iterator[str]:
    for name, trait in held.traits.items():
        if trait.value is None:
            yield f"{name}: unknown"
        else:
            doubt = "as stated" if trait.error is None else f"± {trait.error:.2f}"
            yield f"{name}: {trait.value:.2f} {doubt}"
