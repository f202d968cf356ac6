"""`python -m pandas_capm` is the `capm` command."""

from pandas_capm.cli import main

main()
