"""The `capm` command, which parses flags, calls the public API and prints the results."""

from pandas_capm.cli.app import main

__all__ = ["main"]
