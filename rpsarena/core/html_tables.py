"""HTML tables for `_repr_html_`, which notebooks call to display a result."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

MAX_ROWS = 200


def render_html_table(rows: Iterable[Any], columns: str = "") -> str:
    """Render named tuples or dicts. `columns` selects keys, separated by spaces."""
    records: list[Mapping[str, Any]] = [
        row if isinstance(row, Mapping) else row._asdict() for row in rows
    ]
    names = columns.split() or list(records[0] if records else ())
    lines = ["".join(f"<th>{escape(name)}</th>" for name in names)]
    lines += (
        "".join(f"<td>{escape(_format_cell(record.get(name)))}</td>" for name in names)
        for record in records[:MAX_ROWS]
    )
    footer = f"<p>and {len(records) - MAX_ROWS:,} more</p>" if len(records) > MAX_ROWS else ""
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>{footer}"


def _format_cell(value: object) -> str:
    return "" if value is None else f"{value:,.2f}" if isinstance(value, float) else str(value)


class RowList[Row](list[Row]):
    def _repr_html_(self) -> str:
        return render_html_table(self)
