"""Print the results of `capm study`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from pandas_capm import CapmError
from pandas_capm.cli import formatting, serialization, terminal
from pandas_capm.cli.arguments import OutputFormat
from pandas_capm.cli.formatting import Detail
from pandas_capm.cli.study_options import StudyOptions, get_flag_name
from pandas_capm.cli.terminal import ColumnFormat

if TYPE_CHECKING:
    from rich.console import Console

    from pandas_capm import Study

_BETA_TEMPLATE = "{:.4f}"
_RATE_TEMPLATE = "{:.2%}"
_PEER_FORMATS = {
    "segment": ColumnFormat("segment"),
    "raw_beta": ColumnFormat("raw beta", _BETA_TEMPLATE),
    "adjusted_beta": ColumnFormat("adjusted", _BETA_TEMPLATE),
    "supplied_beta": ColumnFormat("supplied beta", _BETA_TEMPLATE),
    "beta_t": ColumnFormat("beta t", "{:.1f}"),
    "r2": ColumnFormat("R2", "{:.3f}"),
    "n": ColumnFormat("obs", "{:,.0f}"),
}
_LEVERAGE_FORMATS = {
    "debt_to_equity": ColumnFormat("net D/E", "{:.1%}"),
    "tax": ColumnFormat("tax", "{:.1%}"),
    "unlevered": ColumnFormat("unlevered", _BETA_TEMPLATE),
}
_SEGMENT_FORMATS = {
    "weight": ColumnFormat("weight", "{:.1%}"),
    "peer_count": ColumnFormat("peers", "{:,}"),
    "unlevered": _LEVERAGE_FORMATS["unlevered"],
}
_SUMMARY_FORMATS = {
    "value": ColumnFormat("estimate"),
    "low": ColumnFormat("low"),
    "high": ColumnFormat("high"),
}
_BRIDGE_FORMATS = {
    "then": ColumnFormat("then"),
    "now": ColumnFormat("now"),
    "change": ColumnFormat("effect", "{:+.2%}"),
    "held_constant": ColumnFormat("held constant"),
}
# The rows of the summary and of the bridge that contain betas. The others contain rates or ratios.
_BETA_ROWS = frozenset(
    (
        "group_unlevered",
        "unlevered",
        "beta",
        "peer_betas",
        "peer_leverage",
        "selected_beta",
        "debt_beta",
    )
)
_EXCLUSION_PREFIX = "excluded: "  # the start of an excluded peer's note
_INTERVAL_DETAIL = (
    "Low and high",
    "results at the bounds of the 95% confidence interval of the peer group's beta",
)
_BRIDGE_DETAIL = (
    "Drivers",
    "each is changed in turn; the rows for the peers show the group's beta before and after",
)


@dataclass(frozen=True)
class _StudyTables:
    peers: pd.DataFrame
    summary: pd.DataFrame
    segments: pd.DataFrame | None
    bridge: pd.DataFrame | None
    has_leverage: bool

    @property
    def rate_name(self) -> str:
        """The row of the summary that contains the discount rate."""
        return "wacc" if self.has_leverage else "cost_of_equity"


def print_study_results(
    study: Study,
    options: StudyOptions,
    output_format: OutputFormat,
    suggestions: Sequence[Detail],
    details: Sequence[Detail],
) -> None:
    """Print the tables, followed by the notes, the findings, `suggestions` and `details`."""
    console = terminal.create_console(output_format)
    tables = _collect_tables(study, options)
    if output_format == OutputFormat.TABLE:
        _print_tables(console, tables)
    elif output_format == OutputFormat.CSV:
        serialization.write_table(tables.peers, output_format)
    else:
        serialization.write_json(_build_document(tables))

    findings = study.check()
    is_input = findings["kind"] == "input"
    notes = [
        *_format_peer_notes(tables.peers, findings),
        *formatting.format_findings(findings[~is_input]),
        *_format_input_findings(findings[is_input]),
        *suggestions,
    ]
    if tables.rate_name not in tables.summary.index:
        notes.append(_describe_missing_rates(options, tables.rate_name))
    if output_format != OutputFormat.CSV and tables.summary["low"].notna().any():
        notes.append(_INTERVAL_DETAIL)
    if output_format == OutputFormat.TABLE and tables.bridge is not None:
        notes.append(_BRIDGE_DETAIL)
    terminal.print_details(console, [*notes, *details])


def _collect_tables(study: Study, options: StudyOptions) -> _StudyTables:
    segments = study.segments if "segment_weights" in options.values else None
    try:
        bridge = study.bridge
    except CapmError:  # It requires `compare_to` and every rate.
        bridge = None
    return _StudyTables(study.peers, study.summary(), segments, bridge, options.has_leverage)


def _build_document(tables: _StudyTables) -> dict[Any, Any]:
    """Return the JSON document, with a key for each row of the summary and each other table."""
    document: dict[Any, Any] = serialization.replace_missing_with_none(tables.summary).to_dict(
        "index"
    )
    document["peers"] = serialization.build_records(tables.peers)
    if tables.segments is not None:
        document["segments"] = serialization.build_records(tables.segments, "segment")
    if tables.bridge is not None:
        document["bridge"] = serialization.build_records(tables.bridge, "driver")
    return document


def _print_tables(console: Console, tables: _StudyTables) -> None:
    _print_peers(console, tables)
    if tables.segments is not None:
        formats = _SEGMENT_FORMATS
        if not tables.has_leverage:
            formats = formats | {"unlevered": ColumnFormat("beta", _BETA_TEMPLATE)}
        terminal.print_table(console, tables.segments, formats, index_heading="segment")
    summary = _format_rows(tables.summary).dropna(axis=1, how="all")
    terminal.print_table(console, summary, _SUMMARY_FORMATS, index_heading="")
    if tables.bridge is not None:
        _print_bridge(console, tables.bridge, tables.summary.loc[[tables.rate_name], "value"])


def _print_peers(console: Console, tables: _StudyTables) -> None:
    """Print the peers, without the columns in which no peer has a value."""
    peers = tables.peers
    table = peers.assign(supplied_beta=peers["beta"].where(peers["raw_beta"].isna()))
    table["n"] = table["n"].where(table["supplied_beta"].isna())
    formats = _PEER_FORMATS | _LEVERAGE_FORMATS if tables.has_leverage else _PEER_FORMATS
    terminal.print_table(console, table.dropna(axis=1, how="all"), formats, index_heading="peer")


def _print_bridge(console: Console, bridge: pd.DataFrame, current_rate: pd.Series[float]) -> None:
    """Print the drivers and their total. `current_rate` has one element, the discount rate."""
    change = bridge["change"].sum()
    total = pd.DataFrame({"then": current_rate - change, "now": current_rate})
    table = _format_rows(pd.concat([bridge[["then", "now"]], total]))
    table["change"] = [*bridge["change"], change]
    table["held_constant"] = [*bridge["held_constant"].map({True: "yes", False: ""}), ""]
    terminal.print_table(console, table, _BRIDGE_FORMATS, index_heading="driver")


def _format_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Return `table` as text, with display labels, since each row has its own number format."""
    rows = {}
    for name, row in table.iterrows():
        template = _BETA_TEMPLATE if name in _BETA_ROWS else _RATE_TEMPLATE
        texts = row.dropna().map(
            lambda value, template=template: terminal.format_value(value, template)
        )
        rows[_get_label(str(name))] = texts
    return pd.DataFrame(rows, table.columns).T


def _get_label(name: str) -> str:
    from pandas_capm.api.study import LABELS

    return LABELS[name]


def _describe_missing_rates(options: StudyOptions, rate_name: str) -> Detail:
    """Return a detail that names the flags without which there is no discount rate."""
    given_names = {*options.values, *options.rate_addresses}
    names_by_flag: Mapping[str, set[str]] = {
        "--rf": {"rf", "rf_annual"},
        "--premium": {"premium"},
        "--cost-of-debt (or --credit-spread)": {"cost_of_debt", "credit_spread"},
    }
    flags = [
        flag
        for flag, names in names_by_flag.items()
        if names.isdisjoint(given_names) and (options.has_leverage or "cost_of_debt" not in names)
    ]
    listing = " and ".join(filter(None, [", ".join(flags[:-1]), *flags[-1:]]))
    text = f"not computed; pass {listing}, or fill in the workbook's first sheet"
    return _get_label(rate_name), text


def _format_peer_notes(peers: pd.DataFrame, findings: pd.DataFrame) -> list[Detail]:
    """Return the peers' notes without the parts that repeat `findings` or the peers' table."""
    finding_kinds = set(findings["kind"])
    details: list[Detail] = []
    is_supplied = peers["included"] & peers["raw_beta"].isna()
    for peer, note in formatting.format_notes(peers[~is_supplied]):
        reason = note.removeprefix(_EXCLUSION_PREFIX)
        if reason == note:
            # A caveat about a finding names its kind, as in "split accepted".
            caveats = [text for text in note.split("; ") if finding_kinds.isdisjoint(text.split())]
            details += [(peer, caveat) for caveat in caveats]
        elif any(detail.startswith(reason) for detail in findings["detail"]):
            details.append((peer, "excluded because of a finding below"))
        else:
            details.append((peer, note))
    return details


def _format_input_findings(findings: pd.DataFrame) -> list[Detail]:
    """Return a detail for each doubtful input, labeled with its flag if it has one."""
    return [
        (formatting.format_flag(get_flag_name(option), None) if option else "Finding", f"{detail}.")
        for option, detail in zip(findings["asset"], findings["detail"], strict=True)
    ]
