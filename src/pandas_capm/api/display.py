"""Format a result's table and assumptions for a terminal or a notebook."""

from __future__ import annotations

from collections.abc import Mapping

import pandas as pd

_MAX_ROWS = 30
_FLOAT_FORMAT = "{:.4g}"
_TOPIC_WIDTH = 15  # in characters, including the colon


def format_result_text(title: str, table: pd.DataFrame, assumptions: Mapping[str, str]) -> str:
    """Return the title, the table and a line for each assumption."""
    table_text = table.to_string(float_format=_FLOAT_FORMAT.format, max_rows=_MAX_ROWS)
    lines = [f"{topic}:".ljust(_TOPIC_WIDTH) + text for topic, text in assumptions.items()]
    return "\n".join([title, table_text, "", *lines])


def format_result_html(table: pd.DataFrame, assumptions: Mapping[str, str]) -> str:
    """Return the table, followed by a list of the assumptions."""
    import html

    table_html = table.to_html(float_format=_FLOAT_FORMAT.format, max_rows=_MAX_ROWS)
    list_items = "".join(
        f"<li><b>{topic}:</b> {html.escape(text)}</li>" for topic, text in assumptions.items()
    )
    return f"<div>{table_html}<ul>{list_items}</ul></div>"
