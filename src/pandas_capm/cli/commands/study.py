"""`capm study`: estimate a cost of capital from a peer group and write it to a workbook."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

import pandas_capm
from pandas_capm import example_file
from pandas_capm.cli import formatting, parsing
from pandas_capm.cli.arguments import (
    EXAMPLE_REMARK,
    ForceFlag,
    FormatFlag,
    OutputFlag,
    OutputFormat,
    check_files_or_example,
    check_output_file,
)
from pandas_capm.cli.flags import add_dataclass_flags
from pandas_capm.cli.progress import ProgressDisplay, show_progress
from pandas_capm.cli.study_arguments import StudyArguments
from pandas_capm.cli.study_options import StudyOptions, parse_study_options
from pandas_capm.cli.study_results import print_study_results
from pandas_capm.cli.study_template import run_template
from pandas_capm.io.address import remove_selector

if TYPE_CHECKING:
    from pandas_capm.io.dataset import StudyDataset


@add_dataclass_flags(StudyArguments)
def run_study(
    arguments: StudyArguments,
    output: OutputFlag = Path("wacc.xlsx"),
    force: ForceFlag = False,
    output_format: FormatFlag = OutputFormat.TABLE,
) -> None:
    """Estimate a cost of capital (WACC) from a peer group.

    The command estimates and unlevers each peer's beta, relevers the group's for the target
    company, and writes the calculation to a workbook with live formulas.

    Example: capm study peers.csv peer_prices.csv --market INDEX.csv --fx FX.csv --currency USD
    --rf 4% --premium 5.5% --cost-of-debt 6%
    """
    arguments = _resolve_files(arguments)
    options = parse_study_options(arguments)
    input_addresses = [
        *(arguments.files or ()),
        arguments.market,
        *(arguments.fx or ()),
        *options.rate_addresses.values(),
    ]
    if arguments.template:
        run_template(arguments, arguments.template, input_addresses, force=force)
        return

    check_output_file(output, ".xlsx", input_addresses, force=force)
    remark = EXAMPLE_REMARK if arguments.example else ""
    peers_address, *_ = arguments.files or []
    with show_progress() as progress:
        peers, dataset = _load_inputs(arguments, options, progress)
        sources = {"peers": Path(peers_address).name} | dataset.file_names | options.sources
        progress.set_status("Estimating")
        with formatting.capture_suggestions() as suggestions:
            study = pandas_capm.study(peers, sources=sources, **options.values | dataset.arguments)
        descriptions = formatting.describe_record_file(peers_address, "peers table", peers)
        for name, text in dataset.describe_files(study.assumptions["Valuation date"]).items():
            descriptions[name] = f"{descriptions[name]}; {text}" if name in descriptions else text
        progress.set_status(f"Writing {output.name}")
        study.to_excel(output, force=force, remark=remark, sources=descriptions)

    details = [
        *study.assumptions.items(),
        *descriptions.items(),
        *formatting.format_remark(remark),
        ("Output file", str(output)),
    ]
    print_study_results(study, options, output_format, suggestions, details)


def _resolve_files(arguments: StudyArguments) -> StudyArguments:
    """Return `arguments` with wildcards expanded, or with the example's files filled in."""
    if arguments.template is None:
        advice = "Pass a peers table and price files; --template peers.csv writes a table."
        check_files_or_example(arguments.files, arguments.example, advice)
    files = parsing.expand_wildcards(arguments.files)
    fx_files = parsing.expand_wildcards(arguments.fx)
    if not arguments.example:
        return replace(arguments, files=files, fx=fx_files)
    example_names = ["peer_prices.csv"] if arguments.template else ["peers.csv", "peer_prices.csv"]
    return replace(
        arguments,
        files=[str(example_file(name)) for name in example_names],
        market=arguments.market or str(example_file("INDEX.csv")),
        fx=fx_files or [str(example_file("FX.csv"))],
    )


def _load_inputs(
    arguments: StudyArguments, options: StudyOptions, progress: ProgressDisplay
) -> tuple[pd.DataFrame, "StudyDataset"]:
    """Read the peers table, and then the other files."""
    from pandas_capm.api.study import read_peer_table
    from pandas_capm.io.dataset import StudyFiles, load_study_dataset

    peers_address, *price_addresses = arguments.files or []
    peers = read_peer_table(
        peers_address,
        arguments.decimal,
        arguments.encoding,
        dayfirst=arguments.dayfirst,
        debt_columns=options.values.get("debt_columns"),
        needs_balance_sheet=options.has_leverage,
    )
    files = StudyFiles(
        prices=progress.track_files(price_addresses),
        market=arguments.market,
        fx=arguments.fx or [],
        rates=options.rate_addresses,
        rate_units=options.rate_units,
        peers_file=remove_selector(peers_address),
        peer_headings=list(map(str, peers.columns)),
    )
    dataset = load_study_dataset(
        files, read_options=arguments.read_options, on_status=progress.set_status
    )
    return peers, dataset
