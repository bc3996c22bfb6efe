"""The pages under docs/, for tests that hold them to the code."""

import doctest
import re

from tests.conftest import ROOT


def text_of(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def blocks_of(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.MULTILINE | re.DOTALL)


def run_examples(page):
    """Run a page's `pycon` blocks as one session, and compare what they print."""
    session = doctest.DocTestParser().get_doctest("\n".join(blocks_of(page, "pycon")), {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner().run(session)
    assert failed == 0 < attempted
