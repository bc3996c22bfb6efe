"""The pages under docs/, for tests that hold them to the code."""

import re

from tests.conftest import ROOT


def text_of(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def blocks_of(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.MULTILINE | re.DOTALL)
