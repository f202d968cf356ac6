"""When numba is loaded, and that a process survives its absence, Ctrl-C, threads and fork."""

import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pandas_capm.kernels import backend
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.kernels.regression_data import RegressionData
from tests.support.data import assert_close, simulate_returns
from tests.support.diagnostics import expect_error
from tests.support.programs import run_python

requires_posix = pytest.mark.skipif(not hasattr(os, "fork"), reason="requires fork and signals")


def test_first_small_call_imports_no_large_library():
    loaded = run_python(
        """
        import sys, pandas as pd, pandas_capm
        pd.Series([0.03, -0.01, 0.05]).capm.beta([0.01, -0.01, 0.02])
        libraries = "numba", "scipy", "xlwings", "openpyxl", "matplotlib", "typer"
        print([name for name in libraries if name in sys.modules])
        """,
        CAPM_BACKEND="",
    )
    assert loaded == "[]"


def test_only_a_large_input_imports_numba():
    """With a switch cost of zero, one call counts as any number of repetitions."""
    loaded = run_python(
        """
        import sys, pandas_capm
        from pandas_capm.kernels import backend
        from tests.support.data import as_long, simulate_returns
        backend.SWITCH_COST_SECONDS = 0
        returns, market = simulate_returns(999, 100, missing_fraction=0.01)
        panel = as_long(returns, market).sort_values("date").capm.panel("id", "date", "ret")
        returns.capm.rolling(100, step=5).summary(market, cov="newey-west")
        returns.capm.ewm(20).alpha(market), returns.capm.backtest(market)
        panel.summary(), panel.rolling(252).beta()
        print("numba" in sys.modules)
        returns, market = simulate_returns(1000, 100)
        returns.capm.beta(market)
        print("numba" in sys.modules)
        """,
        CAPM_BACKEND="",
    )
    assert loaded.split() == ["False", "True"]


def test_five_years_of_1000_stocks_need_no_compiler():
    loaded = run_python(
        """
        import sys, pandas_capm
        from tests.support.data import as_long, simulate_returns
        returns, market = simulate_returns(1260, 1000, missing_fraction=0.01)
        returns.capm.summary(market), returns.capm.rolling(252).beta(market)
        panel = as_long(returns, market).sort_values("date").capm.panel("id", "date", "ret")
        panel.beta(), panel.rolling(252).beta()
        print("numba" in sys.modules)
        """,
        CAPM_BACKEND="",
    )
    assert loaded == "False"


@pytest.mark.parametrize("backend_name", ["", "numba"])
def test_calls_work_without_numba(backend_name):
    beta = run_python(
        """
        import sys
        sys.modules["numba"] = None  # This makes importing it fail.
        import pandas_capm
        from pandas_capm.kernels import backend
        from tests.support.data import simulate_returns
        backend.SWITCH_COST_SECONDS = 0
        returns, market = simulate_returns(1000, 200)
        returns.capm.summary(market, cov="hc1")
        print(returns.capm.rolling(1000).beta(market).iloc[-1, 0])
        """,
        CAPM_BACKEND=backend_name,
    )
    returns, market = simulate_returns(1000, 200)
    assert_close(float(beta), np.polyfit(market, returns["s0"], 1)[0])


def test_numpy_does_the_work_if_compilation_is_disabled():
    is_compiled = run_python(
        """
        import pandas_capm
        from pandas_capm.kernels import product_sums
        print(product_sums._KERNEL.is_selected(10**9))
        """,
        CAPM_BACKEND="numba",
        NUMBA_DISABLE_JIT="1",
    )
    assert is_compiled == "False"


def test_unknown_backend_is_an_error(monkeypatch):
    monkeypatch.setattr(backend, "requested_backend", "cuda")
    returns, market = simulate_returns()
    with expect_error(contains=["CAPM_BACKEND", "'cuda'", "numpy"]):
        returns.capm.beta(market)


# These modules are first imported while numba is being imported, and while it first compiles.
@requires_posix
@pytest.mark.parametrize("module_name", ["numba.core.types", "numba.cpython.builtins"])
@pytest.mark.slow
def test_call_works_after_ctrl_c_while_numba_loads(module_name, tmp_path):
    output = run_python(
        f"""
        import os, signal, sys, time, pandas_capm
        signal.signal(signal.SIGINT, signal.default_int_handler)
        pending = ["{module_name}"]
        class Interrupter:
            def find_spec(self, name, path=None, target=None):
                if name in pending:
                    pending.clear()
                    os.kill(os.getpid(), signal.SIGINT)
                    time.sleep(0.1)
        sys.meta_path.insert(0, Interrupter())
        try:
            pandas_capm.ols_fit([1, 2, 3], [3, 5, 7])
        except KeyboardInterrupt:
            print("interrupted")
        print(pandas_capm.ols_fit([1, 2, 3], [3, 5, 7]))
        """,
        CAPM_BACKEND="numba",
        NUMBA_CACHE_DIR=str(tmp_path),
    )
    assert output.splitlines() == ["interrupted", "(1.0, 2.0)"]


@requires_posix
@pytest.mark.slow
def test_child_forked_during_a_compilation_can_compile(tmp_path):
    output = run_python(
        """
        import os, signal, threading, warnings, pandas_capm
        from numba.core import event
        from tests.support.data import simulate_returns
        warnings.simplefilter("ignore", DeprecationWarning)  # about forking with threads
        is_compiling = threading.Event()
        class Listener(event.Listener):
            def on_start(self, _): is_compiling.set()
            def on_end(self, _): pass
        event.register("numba:compile", Listener())
        returns, market = simulate_returns()
        thread = threading.Thread(target=pandas_capm.ols_fit, args=([1, 2, 3], [3, 5, 7]))
        thread.start()
        is_compiling.wait()
        if os.fork() == 0:
            signal.alarm(120)
            os._exit(0 if returns.capm.summary(market)["beta"].notna().all() else 1)
        thread.join()
        print(os.waitstatus_to_exitcode(os.wait()[1]))
        """,
        CAPM_BACKEND="numba",
        NUMBA_CACHE_DIR=str(tmp_path),
    )
    assert output == "0"


def test_calls_from_several_threads(each_backend):
    returns, market = simulate_returns(1000, 500)
    with ThreadPoolExecutor(6) as pool:
        calls = [pool.submit(returns.capm.rolling(999).beta, market) for _ in range(12)]
    expected = np.polyfit(market[1:], returns[1:], 1)[0]
    assert_close([call.result().iloc[-1] for call in calls], [expected] * 12)


@pytest.mark.parametrize("start_method", ["fork", "spawn"] if hasattr(os, "fork") else ["spawn"])
@pytest.mark.slow
def test_calls_from_worker_processes(start_method):
    output = run_python(
        f"""
        import multiprocessing, pandas_capm as capm
        from tests.support.data import simulate_returns
        returns, market = simulate_returns(1000, 500)
        expected = returns.capm.beta(market)
        with multiprocessing.get_context({start_method!r}).Pool(2) as pool:
            fits = pool.starmap(capm.fit, [(returns, market)] * 2)
        print(all((fit.beta() - expected).abs().max() < 1e-13 for fit in fits))
        """,
        CAPM_BACKEND="numba",
    )
    assert output == "True"


@pytest.mark.slow
def test_compilation_works_without_a_writable_cache():
    output = run_python(
        """
        import tempfile, numba, pandas_capm
        def raise_permission_error(*args, **kwargs):
            raise PermissionError("read-only")
        tempfile.TemporaryFile = raise_permission_error  # numba tests a directory with this.
        print(pandas_capm.ols_fit([1, 2, 3], [3, 5, 7]))
        """,
        CAPM_BACKEND="numba",
    )
    assert output == "(1.0, 2.0)"


@pytest.mark.slow
def test_compilation_is_announced_once_in_a_terminal(tmp_path):
    script = """
        import io, sys, pandas_capm
        sys.stderr = io.StringIO()
        sys.stderr.isatty = lambda: True
        pandas_capm.ols_fit([1, 2, 3], [1, 3, 2])
        print(sys.stderr.getvalue().count("compiling"))
    """
    environment = {"CAPM_BACKEND": "numba", "NUMBA_CACHE_DIR": str(tmp_path)}
    assert [run_python(script, **environment) for _ in range(2)] == ["1", "0"]


def test_fit_can_be_pickled():
    returns, market = simulate_returns()
    fit = returns.capm.fit(market, rf_annual=0.03)
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(fit)).summary(), fit.summary())


def test_large_row_major_frame():
    returns, market = simulate_returns(1100, 1003)
    row_major = pd.DataFrame(np.ascontiguousarray(returns), returns.index, copy=False)
    assert_close(row_major.capm.beta(market), np.polyfit(market, returns, 1)[0])


def test_compiled_loop_accepts_other_array_types_later(each_backend):
    """NumPy 1 on Windows mixes integer sizes, and a mapped file can be unaligned."""
    x, y = np.random.default_rng(0).normal(size=(2, 1, 50))
    data = RegressionData.from_arrays(y, x)
    unaligned_y = np.frombuffer(b"0" + y.tobytes(), offset=1).reshape(y.shape)
    small_lengths = data.length.astype(np.uint8)
    for variant in (data, replace(data, y=unaligned_y), replace(data, length=small_lengths), data):
        assert_close(fit_ols(variant).beta, np.polyfit(x[0], y[0], 1)[:1])
