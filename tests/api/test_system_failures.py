"""A corrupt cache or a full disk ends in a recovery or a CapmError, never in a traceback."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import programs


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])  # numba's index files and code files.
@pytest.mark.slow
def test_truncated_numba_cache_is_rebuilt(suffix, tmp_path):
    def run_compiled_fit():
        code = """
            from pandas_capm import ols_fit
            print(ols_fit([1, 2, 3], [3, 5, 7]))
        """
        assert (
            programs.run_python(code, NUMBA_CACHE_DIR=str(tmp_path), CAPM_BACKEND="numba")
            == "(1.0, 2.0)"
        )

    run_compiled_fit()
    (cache_file,) = tmp_path.rglob(f"*.{suffix}")
    cache_file.write_bytes(cache_file.read_bytes()[:40])
    run_compiled_fit()
    run_compiled_fit()
    assert cache_file.stat().st_size > 200


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="requires /dev/full")
@pytest.mark.parametrize("output_format", ["table", "csv"])
def test_cli_reports_a_full_disk_on_stdout_without_a_traceback(output_format):
    command = [sys.executable, "-m", "pandas_capm", "beta", "--example", "--format", output_format]
    with Path("/dev/full").open("w") as full_device:
        process = subprocess.run(command, stdout=full_device, stderr=subprocess.PIPE, text=True)
    assert process.returncode == 1
    assert "No space left" in process.stderr.splitlines()[-1]
    assert "Traceback" not in process.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="requires RLIMIT_FSIZE")
def test_failed_report_write_raises_and_leaves_no_file(tmp_path):
    output = programs.run_python(
        f"""
        import resource, sys, pandas_capm
        from tests.support.data import simulate_returns
        sys.stderr = sys.stdout
        returns, market = simulate_returns()
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
        try:
            returns.capm.fit(market).to_excel({str(tmp_path / "beta.xlsx")!r})
        except pandas_capm.CapmError as error:
            print(error)
    """,
        PYTHONDONTWRITEBYTECODE="1",
    )
    # The error is the last output: no cleanup handler prints after it.
    last_line = output.splitlines()[-1]
    assert "beta.xlsx" in last_line
    assert "File too large" in last_line
    assert list(tmp_path.iterdir()) == []
