"""Reading HTML and XML within limits, and turning HTML into plain text."""

import re
from typing import Any

from tdtlab.errors import InputError

_HTML = re.compile(r"</(?:p|div|a|b|i|em|strong|span|li|h[1-6]|td|body|blockquote)>|<(?:p|li|br ?/?)>|<img src=", re.I)
_ENTITY_DECLARATION = re.compile(rb"<!ENTITY\s")
_BLOCKS = frozenset(
    [
        "address",
        "article",
        "aside",
        "blockquote",
        "dd",
        "div",
        "dt",
        "figcaption",
        "footer",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "header",
        "hr",
        "li",
        "ol",
        "p",
        "pre",
        "section",
        "table",
        "tr",
        "ul",
    ]
)
_UNSEEN = frozenset({"head", "script", "style", "template"})
_SEPARATORS = dict.fromkeys(_BLOCKS, "\0\0") | {"br": "\0", "td": " ", "th": " "}
"""What stands for the edge of an element. NUL, which HTML cannot hold, marks a new line until spaces are tidied."""
_EMPTY_LINES = re.compile("\n{3,}")


def parse_html(text: str, name: object) -> Any:
    """Return the root of a page."""
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(text.encode(errors="replace"), parser)
    for error in parser.error_log.filter_from_fatals():  # the rest of the page would be lost
        raise InputError(f"{name}: cannot read the HTML past its line {error.line}: {error.message.partition(',')[0]}")
    return etree.Element("html") if root is None else root


def parse_xml(content: bytes, name: object) -> Any:
    """Return the root of a document in UTF-8."""
    from lxml import etree

    refuse_entities(content, name)
    try:
        return etree.fromstring(content.lstrip(), etree.XMLParser(encoding="utf-8", resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name} is damaged, cut short or nested too deep, as XML: {error.msg}") from None


def refuse_entities(content: bytes, name: object) -> None:
    """Refuse XML that declares entities, which can multiply its size or name other files."""
    root = re.search(rb"<[A-Za-z]", re.sub(rb"<!--[^>]*>", lambda comment: b" " * len(comment[0]), content[: 1 << 20]))
    if _ENTITY_DECLARATION.search(content, 0, root.start() if root else len(content)):
        raise InputError(f"{name} declares XML entities, which are not allowed. Remove its <!DOCTYPE ...>")


def text_of(element: Any) -> str:
    """Return the text that a browser would show, with an empty line between paragraphs."""
    from lxml import etree

    pieces = []
    walk = etree.iterwalk(element, events=("start", "end"))
    for event, part in walk:
        if event == "end":
            pieces.append("" if part.tag == "br" else _SEPARATORS.get(part.tag, ""))
            pieces.append("" if part is element else part.tail or "")
        elif part.tag in _UNSEEN:
            walk.skip_subtree()
        else:
            pieces += _SEPARATORS.get(part.tag, ""), part.text or ""
    lines = (" ".join(line.split()) for line in "".join(pieces).split("\0"))
    return _EMPTY_LINES.sub("\n\n", "\n".join(lines)).strip()


def html_as_text(html: str, name: object) -> str:
    return text_of(parse_html(html, name))


def is_html(text: str) -> bool:
    """Whether a body is marked up. A stray < in plain text is not enough."""
    return bool(_HTML.search(text))


def with_class(element: Any, *names: str) -> list[Any]:
    """Find the elements below one that have any of some classes, in whatever case."""
    wanted = {name.casefold() for name in names}
    return [part for part in element.iterfind(".//*[@class]") if wanted & set(part.get("class").casefold().split())]
