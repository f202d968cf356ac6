"""`capm download`: save a vendor's data in a file that the other commands read."""

from pathlib import Path
from typing import Annotated

import typer

from pandas_capm.cli.arguments import ForceFlag, RefreshFlag
from pandas_capm.cli.flags import declare_argument, declare_flag
from pandas_capm.cli.formatting import sanitize_text
from pandas_capm.cli.progress import show_progress
from pandas_capm.io.address import shorten_remote_address
from pandas_capm.io.options import DownloadOptions


def run_download(
    addresses: Annotated[
        list[str],
        declare_argument(
            "One or more of yahoo:SYMBOLS, fred:SERIES, french:NAME and ecb:, with commas between "
            "symbols.",
            "ADDRESSES",
        ),
    ],
    output: Annotated[
        Path,
        declare_flag(
            "File to write: .csv for one vendor, or .xlsx with a sheet for each.",
            "--output",
            "-o",
            metavar="FILE",
        ),
    ],
    force: ForceFlag = False,
    refresh: RefreshFlag = False,
) -> None:
    """Download prices, rates or factors to a file.

    The file gives the same results as the address, and states its source and time of retrieval.

    Example: capm download yahoo:MSFT,SPY -o prices.csv
    """
    from pandas_capm.io.remote.saving import save_downloads

    with show_progress() as progress:
        options = DownloadOptions(refresh, progress.set_status)
        saved_addresses = save_downloads(addresses, output, options, force=force)
    listing = " and ".join(shorten_remote_address(str(address)) for address in saved_addresses)
    typer.echo(sanitize_text(f"Wrote {listing} to {output}."))
