import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console

from tactful.terminal.blocks import Blocks
from tactful.terminal.keyboard import Pipe
from tactful.terminal.reply import LiveReply
from tactful.terminal.text import PARSER, Prose, plain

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
    blocks = Blocks()
    assert "".join([*map(blocks.add, pieces), blocks.growing]) == "".join(pieces)


ONE_LONG_BLOCK = pytest.mark.parametrize(
    ("opening", "piece"),
    [
        ("```py", "\nx = {}"),
        ("| a | b |\n|---|---|", "\n| {} | b |"),
        ("", "\n{}. An item"),
        ("", "\n> Line {}"),
        ("", " This is sentence {}."),
    ],
    ids=["code", "table", "list", "quotation", "paragraph"],
)


@ONE_LONG_BLOCK
def test_a_long_block_is_parsed_in_proportion_to_its_length(opening, piece, monkeypatch):
    parsed, parse = [], PARSER.parse
    monkeypatch.setattr(PARSER, "parse", lambda text: parsed.append(len(text)) or parse(text))
    reply, pieces = LiveReply(screen()), [opening, *map(piece.format, range(300))]
    for each in pieces:
        reply.add(each)
    assert sum(parsed) < 20 * len("".join(pieces))


@ONE_LONG_BLOCK
def test_a_frame_holds_only_the_end_of_a_long_block_and_in_its_own_form(opening, piece):
    blocks = Blocks()
    blocks.add(text := opening + "".join(map(piece.format, range(300))))
    ending = blocks.ending(height=10, width=40)
    assert len(ending) <= 2 * 10 * 40
    assert ending.endswith(piece.format(299))
    assert PARSER.parse(ending)[0].type == PARSER.parse(text)[0].type


def test_a_piped_file_is_read_as_windows_saves_it(monkeypatch):
    saved = '"""\r\nRoses\r\nare red\r\n"""\r\n/why\r\n'.encode("utf-8-sig")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(saved)))
    assert list(iter(Pipe().read, None)) == ["Roses\nare red", "/why"]
