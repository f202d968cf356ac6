"""The progress bar of a download."""

import pytest

from pandas_capm.io.options import DownloadOptions
from pandas_capm.io.remote.progress import fetch_each

SYMBOLS = ["A", "B", "C", "D", "E"]


def test_status_line_counts_many_symbols():
    statuses = []
    fetch_each(SYMBOLS, str.lower, DownloadOptions(on_status=statuses.append))
    assert statuses[2] == "[########------------] 2/5 Downloading C"


@pytest.mark.parametrize(
    ("is_terminal", "symbols", "has_bar"),
    [(True, SYMBOLS, True), (True, SYMBOLS[:2], False), (False, SYMBOLS, False)],
)
def test_reader_draws_a_bar_only_on_a_terminal(is_terminal, symbols, has_bar, monkeypatch, capsys):
    monkeypatch.setattr("rich.console.Console.is_terminal", is_terminal)
    monkeypatch.setenv("TERM", "xterm")
    assert list(fetch_each(symbols, str.lower, DownloadOptions())) == symbols
    output = capsys.readouterr()
    assert (output.out, "Downloading" in output.err) == ("", has_bar)
