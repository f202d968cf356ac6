"""Simulated example data. The files contain no real securities."""

from pathlib import Path

from pandas_capm.errors import CapmError

_EXAMPLE_DIRECTORY = Path(__file__).parent


def list_example_files() -> list[Path]:
    """Return the path of every bundled file, sorted by name."""
    return sorted(_EXAMPLE_DIRECTORY.glob("*.csv"), key=lambda path: path.name)


def example_file(name: str) -> Path:
    """Return the path of a bundled file of simulated data.

    Parameters
    ----------
    name : str
        Name of the file:

        - "TECH.csv", "BANK.csv", "POWER.csv", "INDEX.csv": daily prices of three stocks and a
          market index.
        - "RATES.csv": an annual Treasury bill rate in percent.
        - "funds.csv": monthly returns of two funds, the market and the risk-free asset.
        - "peers.csv", "peer_prices.csv", "FX.csv": the peers table, prices and exchange rates for
          `study`.
        - "events.csv": the event table for an event study.

    Returns
    -------
    pathlib.Path
        The path of the file in the installed package.

    Raises
    ------
    CapmError
        If `name` is not one of these files.

    Examples
    --------
    >>> example_file("TECH.csv").read_text().splitlines()[0]
    'Simulated prices: not a real security'
    """
    names = [path.name for path in list_example_files()]
    if name not in names:
        raise CapmError(
            f"name={name!r} is not an example file.", f"Choose from {', '.join(names)}."
        )
    return _EXAMPLE_DIRECTORY / name
