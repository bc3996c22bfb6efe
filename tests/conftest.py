import compileall
import gc
import os
import random
import secrets
import signal
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

# Each core has tests to run, so BLAS's threads would only wait for each other, here and in every process started.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# pytest's own threads would have every worker spawned, which is slow, and loses what a test has patched.
if sys.platform == "linux":
    os.environ.setdefault("KOIKOI_START_METHOD", "fork")

# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_sessionstart():
    """Where Python writes no bytecode, each process that a test starts would compile the package's source again."""
    if sys.dont_write_bytecode:
        for folder in ("koikoi", "engine", "strategies", "tournament"):
            compileall.compile_dir(ROOT / folder, quiet=1)


def pytest_collection_finish():
    """The collector would keep walking all that the tests have imported, and make every fork copy it."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def shared_data():
    """The folder of outside data. It is not part of the project, but CI must have it."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        if os.environ.get("CI"):
            pytest.fail("CI needs the outside data in ../shared/data")
        pytest.skip("the outside data in ../shared/data is not here")
    return folder


@pytest.fixture(autouse=True)
def repeatable_seeds(monkeypatch):
    """A test that names no seed gets the same fresh ones each time, so that no rare deal fails it now and then."""
    monkeypatch.setattr(secrets, "randbits", random.Random(1).getrandbits)
