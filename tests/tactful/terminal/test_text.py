import io

from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console

from tactful.terminal.reply import LiveReply
from tactful.terminal.text import Prose, plain, split_last_block

REPLY = (
    "First.\n\n1. One\n\n2. Two\n\n```py\ndef f():\n\n    pass\n```\n\n> Roses\n> are red\n\nEnd."
)


def screen():
    return Console(file=io.StringIO(), width=80)


def lines(console):
    return [line.rstrip() for line in console.file.getvalue().splitlines()]


def test_text_is_neither_markup_nor_escapes():
    text = "[red]a[/red] [/oops] <b> :smile: \x1b]0;title\x07 \x9b2J &#27;[2J <http://a/%1B[2J>"
    for renderable in (plain(text), Prose(text)):
        console = screen()
        console.print(renderable)
        shown = console.file.getvalue()
        assert "[red]a[/red] [/oops] <b> :smile:" in shown
        assert not {"\x1b", "\x07", "\x9b"} & set(shown)


def test_verse_keeps_its_lines_and_code_its_indentation():
    console = screen()
    console.print(Prose("Roses are red\nViolets are blue\n\n```\nif a:\n    b\n```"))
    assert lines(console) == ["Roses are red", "Violets are blue", "", "if a:", "    b"]


def test_a_streamed_reply_ends_up_as_it_would_have_looked_whole():
    streamed, whole = screen(), screen()
    with LiveReply(streamed) as reply:
        for letter in REPLY:
            reply.add(letter)
    whole.print(Prose(REPLY))
    assert [line for line in lines(streamed) if line] == [line for line in lines(whole) if line]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["a", "\n", "\n\n", "- ", "1. ", "```", "> ", "    "])))
def test_splitting_loses_nothing(pieces):
    text = "".join(pieces)
    finished, growing = split_last_block(text)
    assert text in (f"{finished}\n{growing}", finished + growing)
