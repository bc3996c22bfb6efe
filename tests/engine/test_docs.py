"""docs/rules.md and docs/python.md say what the code does."""

import json
import re
import tomllib

import pytest

from koikoi import InputError, Rules
from koikoi.cli import main
from tests.manual import blocks_of, run_examples, text_of

RULES_PAGE = text_of("rules.md")
ROWS = {
    name: [cell.strip() for cell in rest.split("|")]
    for name, rest in re.findall(r"^\| `([\w-]+)` \|(.*)\|$", RULES_PAGE, re.MULTILINE)
}


def test_the_python_examples():
    run_examples("python.md")


def test_the_rules_files():
    example, nintendo, japan = (Rules.from_dict(tomllib.loads(block)) for block in blocks_of("rules.md", "toml"))
    assert (example.nearest_preset(), nintendo, japan) == ("nintendo", *map(Rules.preset, ["nintendo", "koikoi-japan"]))


def test_every_option_and_yaku_has_its_classic_value():
    options = Rules().to_dict()
    values = options.pop("yaku") | options
    assert {name: json.loads(cells[1].strip("`")) for name, cells in ROWS.items() if name in values} == values


@pytest.mark.parametrize("name", [name for name, value in Rules().to_dict().items() if type(value) is int])
def test_the_ranges(name):
    low, high = map(int, re.findall(r"\d+", ROWS[name][0].replace(",", "")))
    assert [getattr(Rules(**{name: value}), name) for value in (low, high)] == [low, high]
    for value in (low - 1, high + 1):
        with pytest.raises(InputError, match=name):
            Rules(**{name: value})


def test_the_score_example(capsys):
    command, output = blocks_of("rules.md", "console")[0].split("\n", 1)
    assert (main(command.split()[2:]), capsys.readouterr().out) == (0, output)
