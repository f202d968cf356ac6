"""`capm beta`: print each asset's beta and alpha."""

from pandas_capm.cli.arguments import EstimationArguments, FormatFlag, OutputFormat
from pandas_capm.cli.beta_results import estimate_betas, print_beta_results
from pandas_capm.cli.estimation import load_inputs, resolve_files
from pandas_capm.cli.flags import add_dataclass_flags
from pandas_capm.cli.progress import show_progress


@add_dataclass_flags(EstimationArguments)
def run_beta(
    arguments: EstimationArguments, output_format: FormatFlag = OutputFormat.TABLE
) -> None:
    """Estimate each asset's beta and alpha.

    The output also lists any findings, the assumptions, and how each file was read.

    Example: capm beta TECH.csv BANK.csv --market INDEX.csv --freq M
    """
    with show_progress() as progress:
        results = estimate_betas(load_inputs(resolve_files(arguments), progress), output_format)
    print_beta_results(results, output_format)
