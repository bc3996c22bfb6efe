import json
import re
import textwrap
from dataclasses import replace

import numpy as np
import pytest

import koikoi
from koikoi import Action, InputError, Match, MatchRecord, Phase, Round, find_leaks
from koikoi.cli import main
from koikoi.strategies.champion import Champion
from koikoi.strategies.learned import Learned
from koikoi.tournament.analysis.kinds import kind_of
from koikoi.tournament.reports.replay.frames import Replay
from koikoi.tournament.store import Forfeit
from koikoi.tournament.store.records import to_line
from tests.tournament.runs import describe, stored_run

SIMS = 48
FAULTS = ("none", "stop", "koikoi", "shy")


def planted_match(fault, number, learned):
    """`learned` against itself, with a fault in seat 0."""
    match = Match(seed=1, pair=number, months=3)
    while not match.is_over:
        obs = match.round.observe()
        if obs.seat == 0 and obs.phase == Phase.STOP_OR_CALL and fault in ("stop", "koikoi"):
            match.apply(fault)
        elif obs.seat == 0 and obs.phase == Phase.PLAY and fault == "shy" and obs.turn < 4:
            match.apply(min(obs.legal_actions, key=lambda action: len(obs.captures(action))))
        else:
            match.apply(learned.act(obs))
    points = tuple(each.outcome.points for each in match.rounds)
    return MatchRecord(names=(fault, "learned"), rules=obs.rules, rounds=match.rounds, points=points, number=number)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """The leaks of each fault."""
    file, learned = tmp_path_factory.mktemp("planted") / "matches.jsonl", Learned()
    lines = [to_line(planted_match(fault, number, learned)) for fault in FAULTS for number in range(1, 61)]
    file.write_text("".join(lines), encoding="utf-8")
    return {fault: find_leaks(file, fault, sims=SIMS) for fault in FAULTS}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    config = describe("[red]=random", "greedy", "heuristic", pairs=4, months=2)
    return stored_run(tmp_path_factory.mktemp("run"), config, forfeits=[Forfeit(0, 0, 0, "crash")])


@pytest.fixture(scope="module")
def leaks(run):
    return find_leaks(run, "[red]", sims=SIMS)


@pytest.mark.parametrize(
    ("fault", "kind"), [("stop", "stops too early"), ("koikoi", "calls too boldly"), ("shy", "passes up a capture")]
)
def test_a_planted_fault_is_the_first_leak(planted, fault, kind):
    assert (planted[fault].leaks[0].kind, planted[fault].leaks[0].is_clear) == (kind, True)
    assert planted[fault].loss_per_match > planted["none"].loss_high


def test_a_fault_shows_at_its_stage(planted):
    first, *later = planted["shy"].by_stage.values()
    assert first.loss_low > 3 * max(stage.loss_high for stage in later)


def test_the_network_itself_gives_up_next_to_nothing(planted):
    assert planted["none"].loss_high < 0.04


def test_noise_is_not_counted_as_loss(run):
    """A search of one's own strength never loses on average, though the best of another's figures beats it."""
    player, analyser, gains, naive = Champion(SIMS, exact=False), Champion(SIMS, exact=False), [], []
    analyser.rng = np.random.default_rng(1)
    for decision in (each for record in koikoi.iter_matches(run) for each in record.decisions()):
        if len((obs := decision.observation).legal_actions) > 1:
            action, chances = player.act(obs), analyser.winning_chances(obs)
            gains.append((analyser.improve_on(obs, action) or (None, 0))[1])
            naive.append(max(chances.values()) - chances[action])
    assert abs(np.mean(gains)) < np.mean(naive) / 2


def test_the_loss_ranks_players_by_strength(run, leaks):
    assert leaks.loss_low > find_leaks(run, "greedy", sims=SIMS).loss_high


def test_a_position_that_recurs_is_shown_once(tmp_path):
    record, file = planted_match("shy", 1, Learned()), tmp_path / "matches.jsonl"
    file.write_text("".join(to_line(replace(record, number=number)) for number in (1, 2)), encoding="utf-8")
    found = find_leaks(file, "shy", sims=SIMS, workers=1)
    shown = [str(each.decision.observation) for leak in found.leaks for each in leak.examples]
    assert found.matches == 2
    assert len(shown) == len(set(shown)) > 0


def test_each_breakdown_sums_to_the_whole(leaks):
    for parts in (leaks.leaks, leaks.by_stage.values(), leaks.by_score.values()):
        assert sum(part.loss_per_match for part in parts) == pytest.approx(leaks.loss_per_match)
        assert sum(part.decisions for part in parts) == leaks.decisions


def test_an_examples_test_fails_for_the_move_made_and_passes_for_any_about_as_good(leaks):
    class Bot:
        def act(self, obs):
            assert self.action in obs.legal_actions
            return self.action

    examples, bot = [example for leak in leaks.leaks for example in leak.examples], Bot()
    assert any(example.step > 1 for example in examples)
    assert any(len(example.acceptable) > 1 for example in examples)
    for example in examples:
        for bot.action in example.acceptable:
            exec(example.test, names := {"koikoi": koikoi, "bot": bot})
        assert names["obs"] == example.decision.observation
        assert example.source not in example.test
        bot.action = example.decision.action
        with pytest.raises(AssertionError):
            exec(example.test, names)


def test_the_list_the_test_and_the_replay_name_one_best_move(leaks):
    for example in (example for leak in leaks.leaks for example in leak.examples):
        (frame,) = (frame for frame in Replay(example.record, [example.annotation]).frames if frame.candidates)
        assert frame.candidates[0].action == example.best == example.acceptable[0]
        assert frame.loss == example.loss


def test_an_examples_test_carries_house_rules(tmp_path):
    rules = koikoi.Rules(months=2, oya_ken=3, yaku={"tsukifuda": 0, "pines": {"points": 2, "cards": "1a 1b"}})
    leaks = find_leaks(stored_run(tmp_path, describe(pairs=2, rules=rules)), "random", sims=SIMS, workers=1)
    example = leaks.leaks[0].examples[0]
    exec(example.test.splitlines()[0], names := {"koikoi": koikoi})
    assert names["obs"] == example.decision.observation


def test_a_larger_run_is_sampled_and_says_so(run, leaks):
    assert (leaks.matches, leaks.matches_available) == (15, 15)  # of 16, with one forfeit
    assert "From all 15 of its matches" in str(leaks)
    few = find_leaks(run, "[red]", matches=2, sims=SIMS)
    assert "a sample of 2 of its 15 matches" in str(few)
    assert json.loads(json.dumps(few.to_json(), allow_nan=False))["loss_low"] is None


def test_the_command_gives_the_same_for_exported_files_and_any_workers(run, leaks, tmp_path, capsys):
    assert main(["export", str(run), "--format", "jsonl"]) == 0
    lines, files = capsys.readouterr().out.splitlines(keepends=True), [tmp_path / "a.jsonl", tmp_path / "b.jsonl"]
    for half, file in enumerate(files):
        file.write_text("".join(lines[half::2]), encoding="utf-8")
    flags = ["--player", "[red]", "--sims", str(SIMS), "--workers", "1", "--json", "--html", str(tmp_path / "a.html")]
    assert main(["analyze", *map(str, files), *flags]) == 0
    printed = capsys.readouterr()
    document = json.loads(printed.out)
    assert "Analysing: 0/15" in printed.err
    assert (document["matches"], document["loss_per_match"]) == (15, pytest.approx(leaks.loss_per_match))
    assert [(leak["kind"], leak["decisions"]) for leak in document["leaks"]] == [
        (leak.kind, leak.decisions) for leak in leaks.leaks
    ]
    assert {"match", "round", "turn"} <= set(document["leaks"][0]["examples"][0])
    assert len(set(re.findall(r'href="#match-\d+-(\d)/', (tmp_path / "a.html").read_text(encoding="utf-8")))) == 2


def test_the_text_names_the_player_the_leaks_and_a_test(leaks):
    text = str(leaks)
    assert text.startswith(f"[red] gives up {leaks.loss_per_match:.1%} of a win")
    assert all(leak.kind in text for leak in leaks.leaks)
    assert textwrap.indent(leaks.leaks[0].examples[0].test, "    ") in text


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--player", "gredy"], "did you mean 'greedy'"),
        (["--player", "greedy", "--match", "1"], "--match is for one match"),
        (["--player", "greedy", "--view"], "--view is for one match"),
        (["--player", "greedy", "--matches", "0"], "the number of matches must be"),
        (["--matches", "5"], "need --player"),
        (["other"], "need --player"),
    ],
)
def test_bad_input(run, capsys, flags, message):
    assert main(["analyze", str(run), *flags]) == 2
    assert message in capsys.readouterr().err


def test_a_run_of_forfeits_has_nothing_to_analyse(tmp_path):
    run = stored_run(tmp_path, describe(pairs=1), forfeits=[Forfeit(0, side, 0, "crash") for side in (0, 1)])
    with pytest.raises(InputError, match="no match to analyse"):
        find_leaks(run, "greedy")


@pytest.mark.parametrize(
    ("hand", "field", "made", "better", "kind"),
    [
        ("6c 10c 4c", "6b 10a", "4c", "6c", "misses a yaku of its own"),
        ("3c 5c 4c", "10a", "3c", "5c", "discards the wrong card"),
        ("2c 5c 4c", "10a", "2c", "5c", "discards into the opponent's yaku"),
        ("2c 5c 4c", "2b 5a", "5c", "2c", "fails to block the opponent's yaku"),
        ("7c 5c 4c", "7a 5a", "5c", "7c", "takes the wrong card"),
        ("7c 5c 4c", "7a", "7c", "5c", "captures when it should wait"),
        ("7c 5c 4c", "7a", "5c", "7c", "passes up a capture"),
    ],
)
def test_kinds_of_play(hand, field, made, better, kind):
    obs = Round.from_cards([hand, "11c 11d 12d"], field, piles=["9b 10b", "1b 3b"]).observe()
    assert kind_of(obs, Action(f"play {made}"), Action(f"play {better}")) == kind
