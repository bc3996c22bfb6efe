from contextlib import ExitStack, closing

import pytest

from tests.interactive.serving import Served
from tests.tournament.reports.pages.conftest import browser  # noqa: F401


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as servers:
        yield lambda *words: servers.enter_context(closing(Served(tmp_path, *words)))
