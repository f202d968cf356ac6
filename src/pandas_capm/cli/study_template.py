"""`capm study --template`: write a peers table, and list what the user must review."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import typer

from pandas_capm.cli.arguments import check_output_file
from pandas_capm.cli.formatting import Detail, sanitize_text
from pandas_capm.cli.progress import show_progress
from pandas_capm.cli.study_arguments import StudyArguments
from pandas_capm.cli.terminal import ColumnFormat, create_console, print_details, print_table

if TYPE_CHECKING:
    from pandas_capm.io.dataset.template import Template

_COLUMN_FORMATS = {
    "currency": ColumnFormat("currency"),
    "debt": ColumnFormat("debt"),
    "cash": ColumnFormat("cash"),
    "equity": ColumnFormat("equity"),
    "date": ColumnFormat("balance sheet"),
}
_MIN_AMOUNT_WITHOUT_DECIMALS = 100


def run_template(
    arguments: StudyArguments, path: Path, input_addresses: list[str | None], *, force: bool
) -> None:
    """Write a row for each asset in the files and addresses, except the market."""
    from pandas_capm.io.dataset.template import build_template
    from pandas_capm.io.peers_template import parse_template_suffix, write_peers_template

    check_output_file(path, parse_template_suffix(path), input_addresses, force=force)
    with show_progress() as progress:
        template = build_template(
            arguments.files or [],
            arguments.market,
            arguments.as_of,
            read_options=arguments.read_options,
            on_status=progress.set_status,
        )
    write_peers_template(path, template.rows, force=force)
    if template.valuation_date is None:
        typer.echo(sanitize_text(f"Wrote {path}. Fill in each peer's debt, equity and tax rate."))
        return

    console = create_console()
    print_table(console, _build_summary_table(template), _COLUMN_FORMATS)
    print_details(console, _list_details(template, has_as_of=arguments.as_of is not None))
    advice = "Review the table against the companies' reports, and fill in the blank cells."
    typer.echo(sanitize_text(f"Wrote {path}. {advice}"))


def _build_summary_table(template: Template) -> pd.DataFrame:
    records = [
        {
            "currency": row.currency or None,
            **{name: _format_amount(amount) for name, amount in row.amounts.items()},
            "date": row.statement_date,
        }
        for row in template.rows
    ]
    return pd.DataFrame(records, [row.asset for row in template.rows], list(_COLUMN_FORMATS))


def _format_amount(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= _MIN_AMOUNT_WITHOUT_DECIMALS else f"{amount:.3g}"


def _list_details(template: Template, *, has_as_of: bool) -> list[Detail]:
    from pandas_capm.io.provenance import format_retrieval_time
    from pandas_capm.io.remote.point_in_time import INTERIM_LAG_DAYS, YEAR_END_LAG_DAYS
    from pandas_capm.io.remote.yahoo_client import VENDOR_NAME
    from pandas_capm.io.skipped_items import format_list

    date_text = str(template.valuation_date)
    if not has_as_of:
        date_text += f", the last common price date. Pass --as-of {date_text} to the study."
    retrieval_time = min(row.retrieval_time for row in template.rows if row.retrieval_time)
    details: list[Detail] = [
        ("Valuation date", date_text),
        ("Source", f"{VENDOR_NAME}, retrieved at {format_retrieval_time(retrieval_time)}"),
        ("Amounts", "Millions of each row's currency"),
        (
            "Balance sheets",
            f"The latest that counts as public: {INTERIM_LAG_DAYS} days after a quarter's end, "
            f"or {YEAR_END_LAG_DAYS} days after a fiscal year's end",
        ),
        ("Tax", "Blank. Enter each peer's marginal rate, or pass --tax-rate to the study."),
        *((row.asset, row.note) for row in template.rows if row.note),
    ]
    if file_assets := [row.asset for row in template.rows if row.retrieval_time is None]:
        reason = "Blank, because only Yahoo symbols are filled in. A study counts blank cash as 0."
        details.append((format_list(file_assets), reason))
    return details
