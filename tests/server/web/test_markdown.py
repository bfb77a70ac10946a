from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from server.web.markdown import Growing, render

ALLOWED = {
    "a": {"href", "title", "target", "rel"},
    "ol": {"start"},
    **{tag: {"class"} for tag in ("code", "th", "td")},
    **{tag: set() for tag in ("p", "br", "hr", "em", "strong", "s", "pre", "blockquote", "ul")},
    **{tag: set() for tag in ("li", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr")},
}
FRAGMENTS = [
    "<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "<!--", '" onclick="x',
    "[a](", "![a](", "![<b>](https://example.org/a.png)", "[a]: ", "[a]", "![a]", "<", ">", ")",
    "javascript:alert(1)", "JaVa&#x53;cript:x", "data:image/png;base64,AA", "//example.org",
    "/web/me/export", "https://example.org/", "mailto:a@example.org", ' "', "```", "`", "**", "~~",
    "# ", "> ", "- ", "7. ", "\n", "\n\n", "|a|b|\n|:-:|-:|\n", "\\", "\0", "text",
]  # fmt: skip


class Inert(HTMLParser):
    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        assert set(attributes) <= ALLOWED[tag]
        if tag == "a":
            assert attributes["rel"] == "noopener noreferrer"
            assert attributes["href"].lower().startswith(("http://", "https://", "mailto:"))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_whatever_a_model_writes_runs_nothing_and_loads_nothing(text):
    Inert().feed(render(text))


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("One line,\nand another", "One line,<br>\nand another"),
        ("Use <div> here", "Use &lt;div&gt; here"),
        ("# Title", "<h3>Title</h3>"),
        ("|a|\n|-:|\n|1|", '<td class="right">1</td>'),
        ("![A chart](https://example.org/a.png)", 'noreferrer">A chart</a>'),
        ("[Here]() and ![that]()", "<p>Here and that</p>"),
    ],
)
def test_rendering(text, html):
    assert html in render(text)


@pytest.mark.parametrize(
    "text",
    [
        f"[a]: https://example.org/{'x' * 2000}\n\n{'[a] ' * 500}",
        "|a" * 200 + "\n" + "|-" * 200 + "\n" + "a\n" * 200,
    ],
    ids=["references", "a wide table"],
)
def test_a_short_text_cannot_become_a_huge_page(text):
    assert len(render(text)) < 5 * len(text)


@pytest.mark.parametrize("piece", ["word ", "- an item\n", "A paragraph.\n\n"])
def test_a_streamed_reply_is_always_whole_and_costs_bytes_in_proportion_to_its_length(piece):
    reply, sent, pieces = Growing(), 0, 500
    for count in range(1, pieces + 1):
        event = reply.add(piece)
        assert event == {"text": piece} or event == {"html": render(piece * count)}
        sent += len(*event.values())
    assert sent < 20 * len(render(piece * pieces))
