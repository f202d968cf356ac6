"""Read prices, returns and rates from vendors' downloads and users' workbooks.

Start with `steps`, which shows the four steps of reading a file. This module, `address` and
`atomic_write` must not import pandas, because the command loads them before it parses its flags.
"""
