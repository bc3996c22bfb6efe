import os
import signal
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared_data():
    """The folder of outside data. It is not part of the project, but CI must have it."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        if os.environ.get("CI"):
            pytest.fail("CI needs the outside data in ../shared/data")
        pytest.skip("the outside data in ../shared/data is not here")
    return folder
