"""XML bytes to an element tree and back, as forgivingly as MuJoCo reads them.

MuJoCo takes things that a conforming parser refuses: dashes or stray bytes inside comments, a bare
"&", no space between attributes. A model that opens in MuJoCo must open here, hence this small
reader. It knows only XML's own five entities, so a document cannot grow as it is read.
"""

import json
import re
import sys
from pathlib import Path
from xml.etree.ElementTree import Element

from robot_sim.errors import ModelError

MAX_DEPTH = 490  # MuJoCo's own parser stops just short of 500.
MAX_ATTRIBUTES = 200  # The time that MuJoCo takes over an element grows as their square.

_NAME = r"""[^\s<>=/"'!?]++"""
_ATTRIBUTE = re.compile(rf"""({_NAME})\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_MARKUP = re.compile(
    rf"""<\s*+(?P<tag>{_NAME})
         (?P<attributes>(?:\s*+{_NAME}\s*+=\s*+(?:"[^"]*+"|'[^']*+'))*+)\s*+(?P<empty>/?)>
       | </(?P<end>{_NAME})\s*+>
       | <!\[CDATA\[(?P<cdata>.*?)]]>
       | <!--.*?--> | <\?.*?\?> | <!DOCTYPE[^<>\[]*+>""",
    re.DOTALL | re.VERBOSE,
)
_DECLARED = re.compile(rb"""<\?xml\s[^<>]{0,80}?encoding\s*=\s*["']([\w.:-]+)""")
_REFERENCE = re.compile(r"&(?:(lt|gt|amp|quot|apos)|#(\d{1,7})|#x([\da-fA-F]{1,6}));")
_ENTITIES = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}
_ESCAPES = {ord(char): f"&#{ord(char)};" for char in "\n\r\t"} | {
    ord(char): f"&{name};" for name, char in _ENTITIES.items()
}
_NEEDS_ESCAPE = re.compile("[<>&\"'\n\r\t]")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class ReadElement(Element):
    """An element that remembers where it was written."""

    source: Path | str
    line: int


def place_of(element: Element) -> str:
    """Return the file and line of an element, or its tag if it was made in code."""
    if isinstance(element, ReadElement):
        return f"{element.source}, line {element.line}"
    return f"<{element.tag}>"


def decode(content: bytes, source: Path | str) -> str:
    """Return a file's text, going by its byte-order mark, else by its declaration."""
    encoding: str = json.detect_encoding(content)
    declared = _DECLARED.search(content, 0, 4096) if encoding == "utf-8" else None
    # A declaration that is legible as ASCII is wrong if it claims two or four bytes a letter.
    if declared and not declared[1].lower().startswith((b"utf-16", b"utf-32", b"ucs")):
        encoding = declared[1].decode()
    try:
        # Stray bytes do no harm in a comment. `parse` refuses them in values.
        return content.decode(encoding, "surrogateescape")
    except LookupError:
        cause = f"it declares the unknown encoding {encoding!r}"
    except ValueError:
        cause = f"it is not valid {encoding} text"
    raise ModelError(f"Cannot read {source}: {cause}. Save it as UTF-8.")


def parse(text: str, source: Path | str) -> ReadElement:
    """Return the root element of a document. Errors say that it came from `source`.

    An element's text is its CDATA, which is all that MuJoCo reads, or else its first stray words.
    """
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    document = ReadElement("")
    open_elements = [document]
    with_cdata: set[Element] = set()
    line, counted, position = 1, 0, 0
    try:
        while (start := text.find("<", position)) >= 0:
            line, counted = line + text.count("\n", counted, start), start
            markup, parent = _MARKUP.match(text, start), open_elements[-1]
            if markup is None:
                raise ValueError(_malformed(text[start : start + 4096]))
            if parent.text is None and (between := text[position:start].strip()):
                parent.text = _unescape(_legible(between))
            position = markup.end()
            if tag := markup["tag"]:
                if len(open_elements) > MAX_DEPTH:
                    raise ValueError(f"elements are nested past the limit of {MAX_DEPTH} deep")
                element = ReadElement(_legible(tag), _attributes(markup["attributes"]))
                element.source, element.line = source, line
                parent.append(element)
                if not markup["empty"]:
                    open_elements.append(element)
            elif tag := markup["end"]:
                if tag != open_elements.pop().tag:
                    inside = f"<{parent.tag}> of line {parent.line}" if parent.tag else "nothing"
                    raise ValueError(f"found </{tag}> where {inside} is open")
            elif markup["cdata"] is not None:
                if parent in with_cdata:
                    raise ValueError("an element may have only one CDATA section")
                with_cdata.add(parent)
                parent.text = _legible(markup["cdata"])
        if (last := open_elements[-1]) is not document:
            line = last.line
            raise ValueError(f"<{last.tag}> is never closed. Is the file cut short?")
        if not len(document):
            raise ValueError("it holds no XML" if text.strip() else "it is empty")
    except ValueError as error:
        raise ModelError(f"Cannot read {source}, line {line}: {error}") from None
    root = document[0]
    assert isinstance(root, ReadElement)
    return root


def _malformed(text: str) -> str:
    if "<!ENTITY" in text:
        return "it declares XML entities, which MJCF does not have. Write their values out."
    if _NOT_TEXT.search(text):
        return "it is not XML text"
    return f"malformed XML at {text.splitlines()[0][:80]!r}. Check its quotes and brackets."


def _attributes(text: str) -> dict[str, str]:
    attributes: dict[str, str] = {}
    for match in _ATTRIBUTE.finditer(_legible(text)):
        name, double_quoted, single_quoted = match.groups("")
        if len(attributes) == MAX_ATTRIBUTES:
            raise ValueError(f"an element is limited to {MAX_ATTRIBUTES} attributes")
        if name in attributes:
            raise ValueError(f"the attribute {name!r} is given twice")
        value = double_quoted or single_quoted
        attributes[name] = _unescape(value) if "&" in value else value
    return attributes


def _legible(text: str) -> str:
    if (not text.isascii() or "\0" in text) and _NOT_TEXT.search(text):
        raise ValueError(
            "it holds bytes that are not text in its encoding. Save it as UTF-8, or name its "
            'encoding in the first line: <?xml version="1.0" encoding="windows-1252"?>'
        )
    return text


def _unescape(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        name, decimal, hexadecimal = match.groups()
        if name:
            return _ENTITIES[name]
        code = int(decimal) if decimal else int(hexadecimal, 16)
        if code > sys.maxunicode or _NOT_TEXT.match(chr(code)):
            raise ValueError(f"{match[0]} is not a character")
        return chr(code)

    return _REFERENCE.sub(character, text)


def _start_tag(element: Element) -> str:
    """Return an element's tag and attributes on one line, without the closing bracket."""
    parts = [f"<{element.tag}"]
    for name, value in element.items():
        parts.append(
            f'{name}="{value.translate(_ESCAPES) if _NEEDS_ESCAPE.search(value) else value}"'
        )
    return " ".join(parts)


def to_text(root: Element, *, keep_lines: bool = False) -> str:
    """Return a document that has one element on each line, indented.

    With `keep_lines`, elements of the root's own file go on the lines that they were read from,
    so that the line numbers in MuJoCo's messages are true of that file.
    """
    parts: list[str] = []
    home = root.source if isinstance(root, ReadElement) else None
    line = 1

    def write(element: Element, depth: int) -> None:
        nonlocal line
        if depth >= MAX_DEPTH:
            raise ModelError(f"{place_of(element)} is nested past the limit of {MAX_DEPTH} deep.")
        indent, newline = ("", "") if keep_lines else ("  " * depth, "\n")
        if keep_lines and isinstance(element, ReadElement) and element.source is home:
            indent, line = "\n" * (element.line - line), max(line, element.line)
        text = element.text or ""
        if not text and not len(element):
            parts.append(f"{indent}{_start_tag(element)}/>{newline}")
            return
        if text:
            line += text.count("\n")
            text = f"<![CDATA[{text.replace(']]>', ']]]]><![CDATA[>')}]]>"
        parts.append(f"{indent}{_start_tag(element)}>{text}{newline}")
        for child in element:
            write(child, depth + 1)
        parts.append(f"{indent * len(newline)}</{element.tag}>{newline}")

    write(root, 0)
    return "".join(parts)


def elements_by_line(root: Element, first_line: int = 1) -> dict[int, Element]:
    """Return the element that starts on each line of `to_text(root)`."""
    found: dict[int, Element] = {}

    def count(element: Element, line: int) -> int:
        found[line] = element
        line += 1 + (element.text or "").count("\n")
        for child in element:
            line = count(child, line)
        return line + bool(element.text or len(element))

    count(root, first_line)
    return found
