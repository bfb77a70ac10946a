"""Splitting, markup and the words of commands."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from server.bots import commands, reports
from server.bots.discord.text import pieces
from server.bots.history import history
from server.bots.incoming import Said, unaddressed
from server.bots.slack.text import markdown_pieces, mrkdwn_pieces, readable
from server.bots.splitting import size, split
from server.bots.threads import Thread

seeded = settings(derandomize=True, deadline=None, max_examples=80, database=None)
words = st.sampled_from(["word", "end.", "😀😀", "e\u0301", "字。", "x" * 130, "\n", "\n\n"])
prose = st.lists(words, min_size=1, max_size=40).map(lambda parts: "Go " + " ".join(parts).strip())
code = st.builds("{0}py\n{1}\n{0}".format, st.sampled_from(["```", "~~~", "````"]), prose)


def letters(markdown):
    """The visible characters, each with whether it is shown as code."""
    tokens = MarkdownIt("commonmark").parse(markdown)
    return [(c, t.type == "fence") for t in tokens for c in t.content if not c.isspace()]


@seeded
@given(st.lists(prose | code, min_size=1, max_size=5), st.integers(100, 300))
def test_the_pieces_fit_and_render_as_the_whole_does(parts, limit):
    text = "\n\n".join(parts)
    found = split(text, limit)
    assert all(size(piece) <= limit and letters(piece) for piece in found)
    assert [letter for piece in found for letter in letters(piece)] == letters(text)
    assert not any(piece.startswith("\u0301") for piece in found)


@seeded
@given(st.text("`~\n a😀\u200d", max_size=900))
def test_any_text_is_cut_to_fit(text):
    found = split(text, 100)
    assert all(piece.strip() and size(piece) <= 100 for piece in found)
    assert "".join(found).count("😀") == text.count("😀")


def test_a_cut_comes_at_the_largest_boundary_in_reach():
    one, two = "This is a sentence of some length.", "Here comes another one after it."
    assert split(f"{one}\n\n{two} {one} {two}", 100)[0] == one
    assert split(f"{one} {two} {one}", 100) == [f"{one} {two}", one]
    block = f"```\n{two}\n{one}\n```"
    assert split(f"{one}\n{block}", 100) == [one, block]


@seeded
@given(
    st.lists(
        st.sampled_from(
            ["<", "@", "!", ">", "U101", "here", "channel", "subteam^S1", "|", "`", "\\", "**", " "]
        )
    ).map("".join)
)
def test_no_text_becomes_a_slack_mention(text):
    for piece in (*markdown_pieces(text), *mrkdwn_pieces(text)):
        assert not re.search(r"<[@!]|[@!](here|channel)|!subteam|@U101", piece)


def test_code_reaches_slack_as_it_was_written():
    text = "```html\n<!DOCTYPE html>\n<!-- a && b -->\n<p>@media, me@example.org</p>\n```"
    assert markdown_pieces(text) == [text]


def test_quoted_words_cannot_lay_out_a_command_answer():
    quoted = reports.literal("**x**\n# [a](http://b) <!here>")
    assert MarkdownIt().renderInline(quoted) == "**x** # [a](http://b) &lt;!here&gt;"
    (piece,) = mrkdwn_pieces(f"**Facts** {quoted}")
    assert piece.replace("\u200b", "") == "*Facts* **x** # [a](http://b) &lt;!here&gt;"


def test_slack_markup_is_read_as_people_see_it():
    text = "<@U1> <#C1|dev> <!here> <!subteam^S1|@ops> <http://a.b|a.b> &amp;lt; &lt;@U1&gt;"
    assert readable(text, {"U1": "Al"}) == "@Al #dev @here @ops http://a.b &lt; <@U1>"


def test_discord_gets_tables_as_code_and_no_fourth_heading():
    table = "| a | b |\n|---|---|\n| 1 | 2 |"
    text = f"#### Sums\n\n{table}\n\n```\n#### kept\n{table}\n```"
    assert pieces(text) == [f"### Sums\n\n```\n{table}\n```\n\n```\n#### kept\n{table}\n```"]


def test_only_a_mention_at_either_end_is_taken_out():
    assert unaddressed(" <@1>, is <@1> awake? <@1>", "<@1>") == "is <@1> awake?"


def test_two_people_with_one_name_are_told_apart():
    first, second = Said("1", 0, "U1", "Sam", "Hi."), Said("2", 0, "U2", "Sam", "Hello.")
    found = history(second, Thread((), frozenset()), [first], since=0, without=())
    assert (found.messages[0].name, found.speaker) == ("Sam", "Sam (2)")


@pytest.mark.parametrize(
    ("text", "typed", "after_slash"),
    [
        ("Forget me.", "forget", "forget"),
        ("Remember me?", None, "remember"),
        ("Forget me?", None, "forget"),
        ("forget", None, "forget"),
        ("forget my address", None, "help"),
        ("Please don't forget me", None, "help"),
        ("What do you know about me?", "know", "know"),
        ("why", "why", "why"),
        ("Why?", None, "why"),
        ("Tone  GENTLE", "tone", "tone"),
        ("tone it down", None, "tone"),
        ("/tactful teasing off", "teasing", "teasing"),
        ("/tactful forget", "forget", "forget"),
        ("pause", None, "pause"),
        ("", None, "help"),
    ],
)
def test_which_words_are_commands(text, typed, after_slash):
    call = commands.typed(text)
    assert (call and call.command.name) == typed
    assert commands.after_slash(text).command.name == after_slash
