"""Plain HTML elements."""

from collections.abc import Sequence
from html import escape

import pandas as pd

from mindmerge_core.resources import ASSETS


def tag(name: str, css: str, text: str) -> str:
    return f'<{name} class="{css}">{escape(text)}</{name}>' if text else ""


def text_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    head = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in header)
    body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows)
    return f'<table class="mm-table"><tr>{head}</tr>{body}</table>'


def html_table(rows: pd.DataFrame) -> str:
    return text_table(list(rows), rows.astype(str).to_numpy().tolist()) if len(rows) else ""


def bullets(lines: Sequence[str]) -> str:
    return f'<ul class="mm-list">{"".join(tag("li", "", line) for line in lines)}</ul>'


def standalone_page(title: str, body: str) -> str:
    """A page that can load nothing from anywhere."""
    policy = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:"
    style = (ASSETS / "style.css").read_text(encoding="utf-8")
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width">'
        f"{tag('title', '', title)}<style>{style}</style></head>"
        f'<body class="mm-page"><main>{body}</main></body></html>'
    )
