"""Tests of the progress display."""

from pandas_capm.cli.progress import show_progress


def run_half_complete_step():
    with show_progress() as progress:
        progress.set_status("Writing [red].xlsx")
        progress.set_fraction(0.5)


def test_progress_is_shown_only_on_a_terminal(capsys, monkeypatch):
    run_half_complete_step()
    assert capsys.readouterr().err == ""

    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    run_half_complete_step()
    output = capsys.readouterr()
    assert "50%" in output.err
    assert "Writing [red].xlsx" in output.err
    assert output.out == ""
