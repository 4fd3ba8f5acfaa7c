import os
import shutil
import signal
from pathlib import Path

# Tests run side by side, one a core, so native thread pools would only compete.
for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(pool, "1")

# The programs that tests start must not inherit a fixed size, which readline puts in the
# environment of xdist's workers, nor the signals that a shell ignores for a background job.
for size in ("COLUMNS", "LINES"):
    os.environ.pop(size, None)
for number in (signal.SIGINT, signal.SIGHUP, signal.SIGTSTP):
    if signal.getsignal(number) is signal.SIG_IGN:
        signal.signal(number, lambda *_: None)

import pytest  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402
from hypothesis.internal.conjecture import providers  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Hypothesis also draws the constants of whichever of our modules are imported by then, so its
# examples would change with the order of the tests. It has no setting against that.
pytest.MonkeyPatch().setattr(providers, "_get_local_constants", providers.Constants)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Give each test a store and a config folder of its own."""
    folder = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("FOLDWISE_HOME", str(folder / "store"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / "config"))
    monkeypatch.delenv("NO_COLOR", raising=False)
    return folder / "store"


@pytest.fixture(autouse=True)
def unthreaded(monkeypatch):
    """Idle threads that an earlier test left, such as Dask's, must not move this test's fits."""
    monkeypatch.setattr("foldwise.runs.executors.children.has_other_threads", lambda: False)


@pytest.fixture
def tally(tmp_path_factory, monkeypatch):
    """Install the analysis `tally` as another package would, here and in child processes."""
    from foldwise import registry

    site = tmp_path_factory.mktemp("site")
    shutil.copy(Path(__file__).parent / "analyses" / "outside" / "tally.py", site)
    (info := site / "tally-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: tally\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[foldwise.analyses]\ntally = tally:Tally\n")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    registry.analysis_names.cache_clear()
    yield registry.find_analysis("tally")
    registry.analysis_names.cache_clear()
    registry.find_analysis.cache_clear()


@pytest.fixture(scope="session")
def data():
    """The folder of public tables, which are not ours to ship."""
    folder = os.environ.get("FOLDWISE_TEST_DATA")
    if not folder:
        pytest.skip("FOLDWISE_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _strict((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _strict((yield))


def _strict(report):
    """Where everything is meant to be installed, a skip is a failure."""
    if report.skipped and os.environ.get("FOLDWISE_TEST_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped: {report.longrepr}"
    return report
