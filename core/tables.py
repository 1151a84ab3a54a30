"""Rows as a table in HTML, which is how a notebook shows a result."""

import html
from collections.abc import Mapping, Sequence


def html_table(rows: Sequence[Mapping[str, object]], caption: str = "") -> str:
    """Return a table with the first row's keys as its headings. All text stays text."""

    def cell(tag: str, value: object) -> str:
        text = "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
        return f"<{tag}>{html.escape(text)}</{tag}>"

    keys = list(rows[0]) if rows else []
    head = "".join(cell("th", key.replace("_", " ")) for key in keys)
    body = "".join(f"<tr>{''.join(cell('td', row[key]) for key in keys)}</tr>" for row in rows)
    return f"<table>{cell('caption', caption)}<tr>{head}</tr>{body}</table>"
