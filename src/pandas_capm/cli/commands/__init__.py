"""One module for each subcommand of `capm`.

The docstring of each `run_*` function is its help text, and the first sentence must fit on one
line of `capm --help`. Every command is imported at startup, so each imports the readers and the
workbook writers only when it runs.
"""
