import json

import pytest

from koikoi import Match, Rules, load_match, run_tournament
from koikoi.cli import main
from koikoi.tournament.store.records import MatchRecord, write_record


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("analyze") / "run"
    run_tournament(["learned", "[red]=random"], matches=2, months=6, seed=1, out=folder)
    return str(folder)


def analyze(capsys, *words):
    assert main(["analyze", *words, "--sims", "100"]) == 0
    return capsys.readouterr().out


def test_every_legal_action_gets_a_chance_and_the_weak_player_errs_most(run, capsys):
    document, decisions = json.loads(analyze(capsys, run, "--json")), list(load_match(run).decisions())
    for verdict, decision in zip(document["decisions"], decisions, strict=True):
        assert list(verdict["chances"]) == list(map(str, decision.observation.legal_actions))
        assert verdict["position"] == decision.observation.to_text()
        assert all(0 <= chance <= 1 for chance in verdict["chances"].values())
    losses = [mistake["loss"] for mistake in document["mistakes"]]
    assert losses == sorted(losses, reverse=True)
    assert losses[0] == max(verdict["loss"] for verdict in document["decisions"])
    assert document["players"][document["mistakes"][0]["seat"]] == "[red]"


def test_the_text_and_both_viewers_show_the_mistakes(run, tmp_path, capsys):
    text = analyze(capsys, run, "--html", str(tmp_path / "page.html"))
    assert "[red]" in text.partition("Costliest mistakes")[2]
    assert max(map(len, text.splitlines())) <= 80
    document = json.loads(analyze(capsys, run, "--json"))
    worst = document["mistakes"][0]
    assert f"[red], {worst['action']}; best {worst['best']}" in text.partition("Costliest mistakes")[2].splitlines()[1]
    assert text.count("*") == 1 + len(document["decisions"])
    assert "ostliest mistakes" in analyze(capsys, run, "--view")
    assert main(["replay", run, "--html", str(tmp_path / "plain.html")]) == 0
    assert (tmp_path / "page.html").stat().st_size > (tmp_path / "plain.html").stat().st_size + 1000


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("a-long-beginning-{}", ["a-long-be..ing-1", "a-long-be..ing-2"]),
        ("a-long-name-{}-in-full", ["seat 0", "seat 1"]),
    ],
)
def test_long_names_stay_distinct(tmp_path, capsys, name, shown):
    players = [f"{name.format(number)}=random" for number in (1, 2)]
    run_tournament(players, matches=2, months=1, seed=1, out=tmp_path / "run")
    text = analyze(capsys, str(tmp_path / "run"))
    assert all(f"  {each} " in text for each in shown)


def test_a_round_that_the_deal_ends_is_told_and_its_points_are_not_taken_for_the_score_before(tmp_path, capsys):
    rules = Rules(months=1, lucky_field=6, redeal_field_triple=True)
    match = next(each for each in (Match(rules, seed=seed) for seed in range(100)) if each.is_over)
    record = MatchRecord(names=("a", "b"), rules=rules, rounds=match.rounds, points=(match.score,))
    write_record(record, tmp_path / "match.jsonl")
    text = analyze(capsys, str(tmp_path / "match.jsonl"))
    assert f"Round 1\n      {'ab'[match.winner]} wins 6 points on a lucky field.\n" in text


@pytest.mark.parametrize("name", ["1.json", "unfinished.json"])
def test_imported_matches(shared_data, capsys, name):
    assert json.loads(analyze(capsys, str(shared_data / "koikoi-ai" / name), "--json"))["decisions"]
