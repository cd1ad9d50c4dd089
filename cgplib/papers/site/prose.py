"""Markdown, formulas and code as HTML that needs no script. HTML in the Markdown stays text."""

from __future__ import annotations

import html
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

import pygments
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer


def python(code: str) -> str:
    return pygments.highlight(code, PythonLexer(), HtmlFormatter(nowrap=True)).rstrip("\n")


def formula(tex: str, options: dict[str, Any]) -> str:
    """MathML, which browsers draw by themselves; or the TeX as it is, if it cannot be read."""
    try:
        math = convert_to_element(tex, display="block" if options["display_mode"] else "inline")
    except Exception:  # The library's errors have no other common base.
        return f"<code>{html.escape(tex)}</code>"
    # Its own way to a string would let the < of \text{<b>} through.
    for element in math.iter():
        element.text = element.text and html.unescape(element.text)
    math.attrib.pop("xmlns", None)
    return ElementTree.tostring(math, encoding="unicode", method="html")


_MARKDOWN = (
    MarkdownIt(
        "js-default",  # With tables, and without raw HTML.
        {"highlight": lambda code, language, _: python(code) if language == "python" else ""},
    )
    .use(dollarmath_plugin, renderer=formula, double_inline=True, allow_labels=False)
    .use(
        anchors_plugin, max_level=6, slug_func=lambda title: title.replace(" ", "-")
    )  # As Jupyter.
)


def markdown(text: str, relinked: Callable[[str], str | None]) -> str:
    """`relinked` gives each address its new form, or None if it would lead nowhere."""
    tokens = _MARKDOWN.parse(text)
    for token in (child for block in tokens for child in block.children or []):
        if token.type == "link_open":
            address = relinked(str(token.attrs.pop("href")))
            token.attrs |= {"href": address} if address else {}
        elif token.type == "image":
            address = relinked(str(token.attrs["src"]))
            if address and "//" not in address:
                token.attrs["src"] = address
            else:  # Its description stands in for it.
                token.type = "text"
    return _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
