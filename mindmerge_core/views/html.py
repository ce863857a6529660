"""Markup as a type of its own. A `str` is always text, and is escaped on its way into an element."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

import pandas as pd

from mindmerge_core.resources import ASSETS


@dataclass(frozen=True)
class Html:
    """It is no `str`, so text where markup is wanted is a type error. Build it with the functions below."""

    markup: str = ""

    def __add__(self, other: "Html") -> "Html":
        return Html(self.markup + other.markup)


NOTHING = Html()


def unescaped(markup: str) -> Html:
    """Only for our own style sheets and scripts, and for what a library has escaped already."""
    return Html(markup)


def join(parts: Iterable[Html | str], separator: str = "") -> Html:
    markups = [part.markup if isinstance(part, Html) else escape(part) for part in parts]
    return Html(escape(separator).join(markups))


def element(name: str, *children: Html | str, css: str = "", **attributes: str | float) -> Html:
    """In an attribute's name, an underscore stands for a hyphen."""
    if css:
        attributes = {"class": css, **attributes}
    listed = "".join(f' {key.replace("_", "-")}="{escape(str(value))}"' for key, value in attributes.items())
    return Html(f"<{name}{listed}>{join(children).markup}</{name}>")


def tag(name: str, css: str, text: str) -> Html:
    """An element that holds only text. Without any, there is no element."""
    return element(name, text, css=css) if text else NOTHING


def text_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Html:
    head = element("tr", *(element("th", cell, scope="col") for cell in header))
    body = [element("tr", *(element("td", cell) for cell in row)) for row in rows]
    table = element("table", head, *body, css="mm-table")
    # On a narrow screen the table scrolls, rather than break its words or widen the page.
    return element("div", table, css="mm-scroll", tabindex=0)


def html_table(rows: pd.DataFrame) -> Html:
    if not len(rows):
        return NOTHING
    return text_table(list(rows), rows.astype(str).fillna("").to_numpy().tolist())


def bullets(lines: Sequence[str]) -> Html:
    return element("ul", *(tag("li", "", line) for line in lines), css="mm-list")


def style_sheet(*names: str) -> Html:
    rules = "".join((ASSETS / name).read_text(encoding="utf-8") for name in names)
    return element("style", unescaped(rules))


def standalone_page(title: str, body: Html) -> str:
    """A whole document, which can load nothing from anywhere."""
    policy = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:"
    metadata = unescaped(
        '<meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width">'
    )
    head = element("head", metadata, tag("title", "", title), style_sheet("style.css"))
    page = element("html", head, element("body", element("main", body), css="mm-page"), lang="en")
    return f"<!doctype html>{page.markup}"
