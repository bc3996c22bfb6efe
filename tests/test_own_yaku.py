"""A yaku of the user's own, with an awkward name, from a rules file to every view of a run."""

import csv
import html
import io
import json

import pytest

from koikoi import load_match, load_rules, run_tournament
from koikoi.cli import main

NAME = '=<i>[red]"鳥"'
RULES = f"""months = 3
lucky_field = 6
redeal_field_triple = true
call_multiplier = "both"

[yaku.'{NAME}']
cards = "1a 2a 4a 8b 11b 12a"
needs = 2
points = 7
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own-yaku")
    (folder / "house.toml").write_text(RULES, encoding="utf-8")
    run_tournament(["heuristic", "greedy"], matches=20, rules=folder / "house.toml", seed=1, out=folder / "run")
    return folder / "run"


@pytest.fixture
def output(capsys):
    def of(*words):
        assert main(list(map(str, words))) == 0
        return capsys.readouterr()

    return of


def first_match(run, wanted):
    return next(
        number for number in range(1, 21) if any(wanted(each.outcome) for each in load_match(run, number).rounds)
    )


def test_the_run_keeps_its_rules_as_a_file(run, output):
    (kept,) = run.rglob("*.toml")
    assert load_rules(kept) == load_rules(run.parent / "house.toml") == load_match(run).rules
    assert output("score", "2a", "4a", "--rules", kept).out.split()[:2] == [NAME, "7"]


def test_reports(run, output):
    players = json.loads(output("report", run, "--json").out)["players"]
    assert all(player["style"]["yaku_rates"][NAME] > 0 for player in players)
    page = (run / "report.html").read_text(encoding="utf-8")
    assert NAME in html.unescape(page)
    assert NAME[:5] not in page


def test_exports_verify(run, output, tmp_path):
    output("export", run, "--format", "jsonl", "--out", tmp_path / "matches.jsonl")
    output("verify", run, tmp_path / "matches.jsonl")
    assert load_match(tmp_path / "matches.jsonl").rules == load_match(run).rules
    rounds = output("export", run, "--format", "csv", "--table", "rounds").out
    cells = [cell for row in csv.reader(io.StringIO(rounds)) for cell in row]
    assert any(NAME in cell for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)


def test_replays(run, output):
    won = first_match(run, lambda outcome: NAME in outcome.yaku[0])
    assert f"{NAME} 7" in output("replay", run, "--match", won).out
    lucky = first_match(run, lambda outcome: outcome.ending == "lucky" and not any(outcome.yaku))
    assert "wins 6 points on a lucky field" in output("replay", run, "--match", lucky).out


def test_analyze_says_what_the_network_has_not_met(run, output):
    warning = " ".join(output("analyze", run, "--sims", 10).err.split())
    assert f"not trained with {NAME} as these rules" in warning
    assert "koikoi train" in warning
