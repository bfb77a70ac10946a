"""The OpenAPI document as one page, which runs no script and loads nothing."""

import json
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from jinja2 import Environment
from markdown_it import MarkdownIt
from markupsafe import Markup
from starlette.responses import HTMLResponse

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
_BOUNDS = {
    "minimum": "at least {:,.12g}",
    "maximum": "at most {:,.12g}",
    "maxLength": "up to {:,} characters",
    "maxItems": "up to {:,} items",
}


def page(document: Mapping[str, Any]) -> HTMLResponse:
    markdown = MarkdownIt("commonmark", {"html": False})
    templates = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.filters |= {"kind": _kind, "prose": lambda text: Markup(markdown.renderInline(text))}
    template = templates.from_string((files("server") / "reference.html").read_text("utf-8"))
    return HTMLResponse(template.render(api=document), headers={"content-security-policy": _POLICY})


def _kind(schema: Mapping[str, Any]) -> Markup:
    """A schema's type in a few words, with links to those that have names."""
    if "$ref" in schema:
        return Markup('<a href="#{0}">{0}</a>').format(schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return Markup(" or ").join(map(_kind, schema["anyOf"]))
    if values := [schema["const"]] if "const" in schema else schema.get("enum"):
        return Markup(" or ").join(Markup("<code>{}</code>").format(json.dumps(v)) for v in values)
    if "items" in schema:
        kind = Markup("list of {}").format(_kind(schema["items"]))
    elif isinstance(entries := schema.get("additionalProperties"), Mapping):
        kind = Markup("map to {}").format(_kind(entries))
    else:
        kind = Markup.escape(schema.get("format") or schema.get("type", "any"))
    bounds = ", ".join(words.format(schema[key]) for key, words in _BOUNDS.items() if key in schema)
    return Markup("{} ({})").format(kind, bounds) if bounds else kind
