"""`capm check`: list the findings in the data."""

from pandas_capm.cli import serialization, terminal
from pandas_capm.cli.arguments import EstimationArguments, FormatFlag, OutputFormat
from pandas_capm.cli.estimation import load_inputs, resolve_files
from pandas_capm.cli.flags import add_dataclass_flags
from pandas_capm.cli.formatting import format_findings
from pandas_capm.cli.progress import show_progress


@add_dataclass_flags(EstimationArguments)
def run_check(
    arguments: EstimationArguments, output_format: FormatFlag = OutputFormat.TABLE
) -> None:
    """List suspected problems in the data (findings).

    Findings include unadjusted splits, stale prices and shifted dates. They do not change the
    exit status.

    Example: capm check TECH.csv BANK.csv --market INDEX.csv
    """
    with show_progress() as progress:
        inputs = load_inputs(resolve_files(arguments), progress)
        findings = inputs.accessor.check(**inputs.options)
    if output_format == OutputFormat.TABLE:
        details = format_findings(findings) or [("OK", "No findings.")]
        terminal.print_details(terminal.create_console(), details)
    else:
        serialization.write_table(findings, output_format)
