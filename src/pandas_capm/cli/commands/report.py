"""`capm report`: write the results of `capm beta` to a workbook."""

from pathlib import Path

from pandas_capm.cli.arguments import (
    EstimationArguments,
    ForceFlag,
    OutputFlag,
    OutputFormat,
    check_output_file,
)
from pandas_capm.cli.beta_results import (
    compute_report_forecast,
    compute_sensitivity,
    estimate_betas,
    print_beta_results,
)
from pandas_capm.cli.estimation import load_inputs, resolve_files
from pandas_capm.cli.flags import add_dataclass_flags
from pandas_capm.cli.progress import show_progress


@add_dataclass_flags(EstimationArguments)
def run_report(
    arguments: EstimationArguments, output: OutputFlag = Path("beta.xlsx"), force: ForceFlag = False
) -> None:
    """Write an Excel report of each asset's beta and alpha.

    The workbook has live formulas, charts, a sensitivity analysis and the assumptions.

    Example: capm report TECH.csv BANK.csv --market INDEX.csv -o beta.xlsx
    """
    arguments = resolve_files(arguments)
    input_addresses = [*(arguments.files or ()), arguments.market, arguments.rf]
    check_output_file(output, ".xlsx", input_addresses, force=force)
    with show_progress() as progress:
        inputs = load_inputs(arguments, progress)
        results = estimate_betas(inputs, OutputFormat.TABLE)
        sensitivity = compute_sensitivity(results)
        progress.set_status(f"Writing {output.name}")
        results.fit.to_excel(
            output,
            force=force,
            remark=inputs.remark,
            sources=inputs.sources,
            sensitivity=sensitivity,
            forecast=compute_report_forecast(results),
            progress=progress.set_fraction,
        )
    print_beta_results(results, OutputFormat.TABLE, [("Output file", str(output))])
