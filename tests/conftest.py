"""Settings for every test."""

import itertools
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.support")

from tests.support.data import ABSENT_DATA_REASON, PUBLIC_DATA_DIRECTORY  # noqa: E402
from tests.support.http_server import serve_public_files  # noqa: E402
from tests.support.startup import network_guard  # noqa: E402
from tests.support.yahoo import YahooReplay  # noqa: E402

os.environ.setdefault("MPLBACKEND", "Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
collect_ignore = [] if sys.platform == "win32" else ["excel/windows"]

_CACHE_ROOT = Path(tempfile.mkdtemp(prefix="capm-test-cache-"))
_CACHE_INDICES = itertools.count()


def pytest_configure(config):
    """Keep this process and its children from the network and from the user's caches."""
    # Windows cannot delete a database that yfinance still has open.
    config.add_cleanup(lambda: shutil.rmtree(_CACHE_ROOT, ignore_errors=True))
    os.environ["CAPM_CACHE_DIR"] = str(_CACHE_ROOT / "session")
    search_paths = [str(Path(network_guard.__file__).parent), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, search_paths))
    network_guard.install_network_guard()


@pytest.fixture(autouse=True)
def cache_directory():
    """Give each test its own CAPM_CACHE_DIR, which does not exist yet."""
    path = _CACHE_ROOT / str(next(_CACHE_INDICES))
    os.environ["CAPM_CACHE_DIR"] = str(path)
    return path


@pytest.fixture
def yahoo(cache_directory):
    """Run the real yfinance client on the replies that the test adds to this `YahooReplay`."""
    with YahooReplay().install() as replay:
        yield replay


@pytest.fixture
def http_server():
    """Serve FRED, French's library and the ECB from a `PublicFileServer`."""
    with serve_public_files() as server:
        yield server


def pytest_sessionfinish(session):
    """Fail the run if a test was skipped while CAPM_NO_SKIPS is set, as it is in CI.

    Only the tests of the optional data may skip, and only if that whole directory is absent.
    """
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    reasons = [str(report.longrepr) for report in reporter.stats.get("skipped", ())]
    if not PUBLIC_DATA_DIRECTORY.exists():
        reasons = [reason for reason in reasons if ABSENT_DATA_REASON not in reason]
    if os.environ.get("CAPM_NO_SKIPS") and reasons:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
