"""Building HTML in which text can only ever be text."""

import html
import re
from collections.abc import Iterable
from typing import TypeAlias

Content: TypeAlias = str | Iterable["Content"] | None

_NOT_IN_HTML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")


class Markup(str):
    """What `tag` made. Any other string is escaped."""


def tag(name: str, /, *content: Content, **attributes: object) -> Markup:
    """Return an element. `class_` and `text_anchor` stand for class and text-anchor."""
    listed = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_escaped(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{listed}>{_joined(content)}</{name}>")


def table(headings: Iterable[str], rows: Iterable[Iterable[Content]]) -> Markup:
    head = tag("tr", (tag("th", each) for each in headings)) if headings else None
    body = (tag("tr", map(_cell, row)) for row in rows)
    return tag("div", tag("table", head, body), class_="scroll")


def _cell(content: Content) -> Markup:
    is_cell = isinstance(content, Markup) and content.startswith("<td")
    return Markup(content) if is_cell else tag("td", content)


def _joined(content: Content) -> str:
    if content is None:
        return ""
    if isinstance(content, str):
        return content if isinstance(content, Markup) else _escaped(content)
    return "".join(map(_joined, content))


def _escaped(text: str) -> str:
    return html.escape(_NOT_IN_HTML.sub("\ufffd", text))
