"""Markdown as Discord renders it."""

from markdown_it import MarkdownIt

from server.bots.splitting import split

LONGEST = 2000

_parser = MarkdownIt("commonmark").enable("table").disable("inline")


def pieces(text: str) -> list[str]:
    """Discord has no tables, which keep their columns as code, and only three sizes of heading."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n")
    for token in _parser.parse(text):
        if not token.map or token.level:
            continue
        first, last = token.map[0], token.map[1] - 1
        if token.type == "table_open":
            lines[first] = f"```\n{lines[first]}"
            lines[last] += "\n```"
        elif token.type == "heading_open" and token.tag > "h3":
            lines[first] = f"### {lines[first].lstrip('# ')}"
    return split("\n".join(lines), LONGEST)
