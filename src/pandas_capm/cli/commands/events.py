"""`capm events`: run an event study and write it to a workbook."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import pandas as pd

from pandas_capm import CapmError, example_file
from pandas_capm.cli import formatting, serialization, terminal
from pandas_capm.cli.arguments import (
    ADDRESS_HELP,
    SELECTOR_HELP,
    EstimationArguments,
    ForceFlag,
    FormatFlag,
    OutputFlag,
    OutputFormat,
    check_output_file,
)
from pandas_capm.cli.estimation import load_inputs, resolve_files
from pandas_capm.cli.flags import add_dataclass_flags, declare_argument, declare_flag
from pandas_capm.cli.formatting import Detail
from pandas_capm.cli.progress import show_progress
from pandas_capm.cli.terminal import ColumnFormat

if TYPE_CHECKING:
    from pandas_capm import Events

# An event study always uses least squares with classical standard errors.
_UNSUPPORTED_FLAGS = ("method", "preset", "cov", "lags", "prior")
_MAX_PRINTED_EVENTS = 30
_EVENT_FORMATS = {
    "day0": ColumnFormat("day 0", "{:%Y-%m-%d}"),
    "car": ColumnFormat("CAR", "{:.2%}"),
    "se": ColumnFormat("CAR SE", "{:.2%}"),
    "t": ColumnFormat("t", "{:.2f}"),
    "p": ColumnFormat("p-value", "{:.4f}"),
    "n": ColumnFormat("estimation obs", "{:,}"),
}
_TEST_FORMATS = {
    "mean_car": ColumnFormat("mean CAR", "{:.2%}"),
    "statistic": ColumnFormat("statistic", "{:.2f}"),
    "p": ColumnFormat("p-value", "{:.4f}"),
    "n": ColumnFormat("events", "{:,}"),
}

_WindowFlag = Annotated[
    tuple[int, int] | None,
    declare_flag(
        "Event window, in return periods from the event: trading days for daily returns, or "
        "months with --freq M. Default: -1 1.",
        metavar="FIRST LAST",
    ),
]
_EstimationFlag = Annotated[
    tuple[int, int] | None,
    declare_flag(
        "Estimation period, in return periods from the event. Default: -260 -11, or the 250 "
        "periods before an event window that overlaps those. For monthly returns, it is the 60 "
        "months before the event window.",
        metavar="FIRST LAST",
    ),
]

_MarketCloseFlag = Annotated[
    str | None,
    declare_flag(
        "Time at which the exchange closes, such as 16:00. It is required if any event has a time "
        'of day. If the events have a time zone, add the exchange\'s: "16:00 America/New_York".',
        metavar="TIME",
    ),
]


@dataclass(frozen=True)
class EventArguments(EstimationArguments):
    """The estimation flags, with the event table as the first file."""

    files: Annotated[
        list[str] | None,
        declare_argument(
            "The event table, with an asset column and a date column, followed by the files of "
            f"prices or returns. {ADDRESS_HELP} {SELECTOR_HELP}",
            "EVENTS FILES",
        ),
    ] = None


@add_dataclass_flags(EventArguments, omit=_UNSUPPORTED_FLAGS)
def run_events(
    arguments: EstimationArguments,
    window: _WindowFlag = None,
    estimation: _EstimationFlag = None,
    market_close: _MarketCloseFlag = None,
    output: OutputFlag = Path("events.xlsx"),
    force: ForceFlag = False,
    output_format: FormatFlag = OutputFormat.TABLE,
) -> None:
    """Run an event study and write it to a workbook.

    The output lists each event's cumulative abnormal return (CAR), and tests of the mean CAR.

    Example: capm events events.csv TECH.csv BANK.csv POWER.csv --market INDEX.csv --window -5 5
    """
    from pandas_capm.api.events import read_event_table

    arguments = resolve_files(arguments)
    if arguments.example:
        events_address, data_addresses = str(example_file("events.csv")), arguments.files or []
    else:
        events_address, *data_addresses = arguments.files or []
    input_addresses = [events_address, *data_addresses, arguments.market, arguments.rf]
    check_output_file(output, ".xlsx", input_addresses, force=force)

    with show_progress() as progress:
        event_table = read_event_table(events_address, arguments.dayfirst, arguments.encoding)
        if not data_addresses:
            raise CapmError(
                f"the only file given is the event table, {events_address}.",
                "Pass the files of prices or returns after it.",
            )
        inputs = load_inputs(replace(arguments, files=data_addresses), progress)
        with formatting.capture_suggestions() as suggestions:
            events = inputs.accessor.events(
                event_table,
                window=window,
                estimation=estimation,
                market_close=market_close,
                **inputs.options,
            )
        sources = formatting.describe_record_file(events_address, "event table", event_table)
        sources |= inputs.sources
        progress.set_status(f"Writing {output.name}")
        events.to_excel(output, force=force, remark=inputs.remark, sources=sources)

    details = [
        *suggestions,
        *events.assumptions.items(),
        *sources.items(),
        *formatting.format_remark(inputs.remark),
        ("Output file", str(output)),
    ]
    _print_results(events, inputs.unit_scale, output_format, details)


def _print_results(
    events: "Events", unit_scale: int, output_format: OutputFormat, details: list[Detail]
) -> None:
    """Print the CARs and the tests as decimals, followed by the events' notes and `details`."""
    console = terminal.create_console(output_format)
    tests = events.summary()  # In every format, this raises CapmError if no event has a CAR.
    tests["mean_car"] /= unit_scale
    cars = events.cars.copy()
    cars[["car", "se"]] /= unit_scale
    if output_format == OutputFormat.TABLE:
        if 0 < len(cars) <= _MAX_PRINTED_EVENTS:
            # The columns after "n" come from the user's table, and may repeat a name.
            terminal.print_table(
                console, cars.set_index("asset").loc[:, "day0":"n"], _EVENT_FORMATS
            )
        terminal.print_table(console, tests, _TEST_FORMATS, index_heading="test")
    else:
        serialization.write_table(cars, output_format)
    terminal.print_details(console, [*_format_event_notes(cars), *details])


def _format_event_notes(cars: pd.DataFrame) -> list[Detail]:
    """Return a detail for each of the first events that have a note, and a count of the others."""
    notes = cars.loc[cars["note"] != "", ["asset", "date", "note"]]
    details: list[Detail] = [
        (f"{asset} {date:%Y-%m-%d}", note)
        for asset, date, note in notes.head(_MAX_PRINTED_EVENTS).to_numpy()
    ]
    omitted_count = len(notes) - len(details)
    if omitted_count:
        details.append(("Notes", f"{omitted_count:,} more are listed in the workbook"))
    return details
