"""Print every timing, and write the published rows to docs/methodology/speed.md.

Run: python -m benchmarks.speed [GROUP ...] [--match REGEX]. With a group name or `--match`, it
only prints the selected rows.
"""

import argparse
import re
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import (
    backtest_cases,
    baseline_cases,
    file_cases,
    first_calls,
    research_cases,
    study_cases,
    table_cases,
    whole_processes,
)
from benchmarks.timing import Case, format_seconds
from pandas_capm import CapmWarning

SPEED_PAGE_PATH = Path(__file__).parents[1] / "docs" / "methodology" / "speed.md"
TABLE_HEADER = (
    "| Operation | Our time | Baseline | Baseline's time | Speedup | Target |\n"
    "|---|--:|---|--:|--:|---|\n"
)
TABLE_PATTERN = re.compile(re.escape(TABLE_HEADER) + r"(\|.*\n)*")


class CaseGroup(NamedTuple):
    """A section of the table.

    A case is valid only until the generator resumes, since it may then delete the input files.
    """

    title: str
    generate_cases: Callable[[], Iterator[Case]]


GROUPS = {
    "first_calls": CaseGroup("First calls", first_calls.generate_first_call_cases),
    "whole_processes": CaseGroup("Whole processes", whole_processes.generate_process_cases),
    "wide_tables": CaseGroup("Wide tables", table_cases.generate_wide_table_cases),
    "long_tables": CaseGroup("Long tables", table_cases.generate_long_table_cases),
    "other_shapes": CaseGroup("Other shapes", table_cases.generate_other_shape_cases),
    "small_calls": CaseGroup("Small calls", table_cases.generate_small_call_cases),
    "backtests": CaseGroup("Backtests", backtest_cases.generate_backtest_cases),
    "intraday": CaseGroup("Intraday returns", backtest_cases.generate_intraday_cases),
    "estimators": CaseGroup("Estimators", baseline_cases.generate_estimator_cases),
    "research": CaseGroup("Research methods", research_cases.generate_research_cases),
    "study": CaseGroup("Cost of capital", study_cases.generate_study_cases),
    "other_methods": CaseGroup("Other methods", baseline_cases.generate_cases_without_peer),
    "readers": CaseGroup("File readers", file_cases.generate_reader_cases),
    "reports": CaseGroup("Reports", file_cases.generate_report_cases),
}


def format_speedup(speedup):
    """Format a ratio, with two decimals where the comparison with a target of 2x needs them."""
    if speedup >= 10:
        return f"{speedup:.0f}x"
    if speedup >= 2.1:
        return f"{speedup:.1f}x"
    return f"{speedup:.2f}x"


def format_target(target_speedup, speedup):
    if target_speedup is None:
        return ""
    suffix = "" if speedup >= target_speedup else ", **missed**"
    return f"{target_speedup:.2g}x{suffix}"


def format_row(case, measurement):
    cells = [
        case.label,
        format_seconds(measurement.our_seconds),
        measurement.peer_name,
        format_seconds(measurement.peer_seconds),
        format_speedup(measurement.speedup),
        format_target(case.target_speedup, measurement.speedup),
    ]
    return f"| {' | '.join(cells)} |"


def run_group(group, label_pattern):
    """Measure and print the cases whose label matches. Return the rows to publish."""
    published_rows = []
    for case in group.generate_cases():
        if re.search(label_pattern, case.label):
            row = format_row(case, case.measure_speedup())
            print(row, flush=True)
            if case.is_published:
                published_rows.append(row)
    if not published_rows:
        return []
    return [f"| **{group.title}** | | | | | |", *published_rows]


def replace_published_table(rows):
    page = SPEED_PAGE_PATH.read_text(encoding="utf-8")
    table = TABLE_HEADER + "\n".join(rows) + "\n"
    updated_page, table_count = TABLE_PATTERN.subn(lambda _: table, page)
    if table_count == 0:
        raise ValueError(f"{SPEED_PAGE_PATH} has no table with the header {TABLE_HEADER!r}")
    SPEED_PAGE_PATH.write_text(updated_page, encoding="utf-8")


def parse_arguments():
    group_names = ", ".join(GROUPS)
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"one of {group_names}")
    parser.add_argument(
        "--match", default="", metavar="REGEX", help="run only the rows whose label matches"
    )
    arguments = parser.parse_args()
    for group_name in arguments.groups:
        if group_name not in GROUPS:
            parser.error(f"GROUP must be one of {group_names}; got {group_name!r}")
    return arguments


def main():
    arguments = parse_arguments()
    # The checks that produce the warnings still run, so the times include them.
    warnings.simplefilter("ignore", CapmWarning)
    published_rows = []
    for group_name in arguments.groups or GROUPS:
        published_rows += run_group(GROUPS[group_name], arguments.match)
    if not arguments.groups and not arguments.match:
        replace_published_table(published_rows)


if __name__ == "__main__":
    main()
