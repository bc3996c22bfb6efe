import json
import random
import re
from collections import Counter
from dataclasses import replace
from statistics import mean

import pytest

from koikoi import InputError, Standings, load_match, tune
from koikoi.strategies.players.parsing import parse_players
from koikoi.tournament.config.lineup import Span
from koikoi.tournament.ratings import Gap, Sprt
from koikoi.tournament.reports.summary import remarks
from koikoi.tournament.reports.terminal.ranking import standings_text
from koikoi.tournament.store import Forfeit, Store, Withdrawal
from koikoi.tournament.store.records import iter_matches
from tests.tournament.reports.pages.examples import field
from tests.tournament.runs import batch_of, cut, describe, finish, stored_run, untimed

FIELD = ("random", "greedy", "c=random")
FORFEITS = [Forfeit(0, 0, 1, "crash", "how", "command"), Forfeit(3, 0, 1, "crash"), Forfeit(3, 1, 0, "timeout")]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return stored_run(tmp_path_factory.mktemp("run"), describe(*FIELD, pairs=30, months=3), 7, FORFEITS)


@pytest.fixture(scope="module")
def standings(run):
    return Standings.load(run)


def seated(run, name):
    """A player's matches as replayed, each with its seat."""
    return [(record, record.names.index(name)) for record in iter_matches(run, player=name)]


def words(standings):
    return " ".join(standings_text(standings, 400).split())


def lead(record, seat):
    return record.score[seat] - record.score[1 - seat]


def test_a_pairing_agrees_with_its_replayed_matches(run, standings):
    matches = [(record, seat) for record, seat in seated(run, "random") if "greedy" in record.names]
    halves = [1 if record.winner is None else 2 * (record.winner == seat) for record, seat in matches]
    leads = [lead(record, seat) for record, seat in matches if not record.forfeit]
    pairing = standings.pairing("random", "greedy")
    assert (pairing.losses, pairing.draws, pairing.wins) == tuple(map(halves.count, range(3)))
    pairs = [first + second for first, second in zip(halves[::2], halves[1::2], strict=True)]
    assert pairing.pentanomial == tuple(map(pairs.count, range(5)))
    assert (pairing.leads, pairing.forfeits, len(leads)) == (Counter(leads), (1, 2), 57)
    assert pairing.mean_lead == pytest.approx(mean(leads))
    other = standings.pairing("greedy", "random")
    assert (other.elo, other.wins, other.mean_lead) == (-pairing.elo, pairing.losses, -pairing.mean_lead)


@pytest.mark.parametrize("name", ["random", "greedy", "c"])
def test_a_style_agrees_with_the_rounds_of_unforfeited_matches(run, standings, name):
    rounds = [(each, seat) for record, seat in seated(run, name) if not record.forfeit for each in record.rounds]
    dealt = [each.outcome.points[seat] for each, seat in rounds if each.dealer == seat]
    style = standings[name].style
    assert (style.overall.rounds, style.as_dealer.rounds) == (len(rounds), len(dealt))
    assert style.as_dealer.points_won == pytest.approx(mean(dealt))
    assert style.yaku_rates["kasu"] == pytest.approx(mean("kasu" in each.outcome.yaku[seat] for each, seat in rounds))
    assert style.calls.calls == sum(each.calls[seat] for each, seat in rounds)


def test_telling_matches(run, standings):
    for player in standings.players:
        leads = [lead(record, seat) for record, seat in seated(run, player.name) if not record.forfeit]
        for telling, expected in ((player.worst_loss, min(leads)), (player.best_win, max(leads))):
            record = load_match(run, telling.match)
            assert lead(record, record.names.index(player.name)) == telling.lead == expected
            assert telling.opponent in record.names


def test_worst_losses_are_one_to_each_opponent(standings):
    losses = standings.worst_losses("random")
    assert (losses[0], {loss.opponent for loss in losses}) == (standings["random"].worst_loss, {"greedy", "c"})
    assert [loss.lead for loss in losses] == sorted(min(standings.pairing("random", n).leads) for n in ("greedy", "c"))


def test_forfeits_are_grouped(standings):
    groups = [(each.player, each.reason, each.count, each.match, each.detail) for each in standings.forfeits]
    assert groups == [("random", "timeout", 1, 8, ""), ("greedy", "crash", 2, 1, "how")]
    assert [standings[name].forfeits for name in ("random", "greedy", "c")] == [1, 2, 0]


def test_reasons_that_all_differ_make_few_groups(tmp_path):
    forfeits = [Forfeit(pair, 0, 0, f"reason {pair}") for pair in range(20)]
    groups = Standings.load(stored_run(tmp_path, describe(pairs=20), forfeits=forfeits)).forfeits
    assert [group.count for group in groups] == [1, 1, 1, 1, 1, 15]


def test_the_json_of_the_interface(run, standings):
    document = standings.to_json()
    assert json.loads(json.dumps(document, allow_nan=False)) == document
    assert (document["run"], document["complete"], document["matches"]) == (str(run), True, 180)
    assert "verdict" not in document
    figures = {"elo", "elo_low", "elo_high", "matches", "wins", "draws", "losses"}
    assert all(figures | {"name", "forfeits", "ms_per_decision"} <= set(each) for each in document["players"])
    assert all(figures | {"pentanomial", "los", "mean_lead"} <= set(each) for each in document["pairings"])
    assert [each["players"] for each in document["pairings"]] == [
        ["random", "greedy"],
        ["random", "c"],
        ["greedy", "c"],
    ]
    assert document["players"][0]["name"] == "greedy"
    assert standings.history[-1].ratings[1].elo == pytest.approx(standings.players[1].elo)


@pytest.mark.parametrize("size", [1, 4, 30])
def test_batch_boundaries_and_order_change_nothing(tmp_path, standings, size):
    spans = cut(standings.config.spans, size)
    random.Random(size).shuffle(spans)
    with Store.create(tmp_path, standings.config) as store:
        store.add(*(batch_of(store.config, span, FORFEITS) for span in spans))
        assert untimed(Standings(store)) == untimed(standings)


def test_an_extended_run_rates_as_one_played_at_once(tmp_path, standings):
    with Store.create(tmp_path, describe(*FIELD[:2], pairs=10, months=3)) as store:
        finish(store, forfeits=FORFEITS)
        store.extend(store.config.extended(parse_players(FIELD[2:]), 30))
        finish(store)
        extended = Standings(store)
    assert extended.pairings == standings.pairings
    assert [(each.elo, each.style) for each in extended.players] == [
        (each.elo, each.style) for each in standings.players
    ]


def test_anchors(tmp_path, run, standings):
    assert (standings.anchor, standings["greedy"].elo) == ("greedy", 0)
    assert Standings.load(run, anchor="c")["greedy"].elo == pytest.approx(-standings["c"].elo)
    assert Standings.load(stored_run(tmp_path / "renamed", describe("random", "base=greedy"))).anchor == "base"
    without = Standings.load(stored_run(tmp_path / "without", describe("random", "greedy=random", "c=random")))
    assert without.anchor is None
    assert sum(player.elo for player in without.players) == pytest.approx(0)
    with pytest.raises(InputError, match="did you mean 'greedy'"):
        Standings.load(run, anchor="gredy")


def test_a_run_with_no_results_yet(tmp_path):
    with Store.create(tmp_path, describe()) as store:
        standings = Standings(store)
    assert (standings.complete, standings.matches, standings.matches_left, standings.history) == (False, 0, 20, ())
    assert json.dumps(standings.to_json(), allow_nan=False)
    assert "unfinished" in str(standings)


def test_a_withdrawn_player_is_marked_and_moves_nobody(tmp_path):
    documents = []
    for size in (3, 30):  # the second stores pairs past the withdrawal
        with Store.create(tmp_path / str(size), describe("c=random", "random", "greedy", pairs=30)) as store:
            store.add(*(batch_of(store.config, Span(pairing, 0, size), FORFEITS) for pairing in (0, 1)))
            store.withdraw(Withdrawal(0, "it fails", {0: 3, 1: 3}))
            finish(store)
            standings = Standings(store)
            documents.append(untimed(standings))
    assert documents[0] == documents[1]
    assert (standings.complete, standings["c"].withdrawn, standings["c"].matches) == (True, True, 12)
    assert re.search(r"c \(withdrawn\).*c was withdrawn after .* in 12 matches", str(standings), re.DOTALL)
    alone = Standings.load(stored_run(tmp_path / "alone", describe("random", "greedy", pairs=30)))
    assert standings["random"].elo == pytest.approx(alone["random"].elo)
    assert standings["random"].elo_low == pytest.approx(alone["random"].elo_low)


@pytest.mark.parametrize(
    ("players", "verdict"), [(("greedy", "random"), "stronger"), (("random", "greedy"), "not stronger")]
)
def test_a_duel_counts_the_pairs_up_to_its_stop_alone(tmp_path, players, verdict):
    config = describe(*players, pairs=500, sprt=Sprt(0, 50))
    overshot = Standings.load(stored_run(tmp_path / "overshot", config, 333))
    with Store.create(tmp_path / "exact", config) as store:
        while missing := store.missing():
            store.add(batch_of(config, missing[0]._replace(pairs=1)))
        assert untimed(Standings(store)) == untimed(overshot)
    assert (overshot.to_json()["verdict"], overshot.complete) == (verdict, True)
    assert overshot.matches == 2 * overshot.duel.pairs < 1000
    with pytest.raises(InputError, match="has not been played"):
        load_match(tmp_path / "overshot", overshot.matches + 1)


def test_a_duel_at_its_cap_is_undecided(tmp_path):
    standings = Standings.load(stored_run(tmp_path, describe("random", "random", pairs=25, sprt=Sprt())))
    assert (standings.verdict, standings.complete, standings.matches) == ("undecided", True, 50)
    assert standings.conclusion.endswith("The test has not decided whether random is stronger than random#2.")
    assert "at its cap of 50 matches" in words(standings)
    assert f"koikoi duel --extend {tmp_path} --matches 200" in standings_text(standings, 400).splitlines()


@pytest.mark.parametrize(
    ("first", "elo0", "elo1", "verdict", "conclusion"),
    [
        ("greedy", -5, 0, "stronger", "a is not weaker than b by 5 Elo or more."),
        ("greedy", 0, 10, "not stronger", "a is not stronger than b by 10 Elo or more."),
        ("greedy", -200, -150, "stronger", "a is not weaker than b by 200 Elo or more."),
        ("heuristic", 0, 50, "stronger", "a is stronger than b."),
        ("heuristic", 10, 60, "stronger", "a is stronger than b by more than 10 Elo."),
        ("heuristic", 150, 200, "not stronger", "a is not stronger than b by 200 Elo or more."),
        ("random", -5, 0, "not stronger", "a is weaker than b."),
        ("random", -200, -150, "not stronger", "a is weaker than b by more than 150 Elo."),
    ],
)
def test_a_duel_says_what_it_tested(tmp_path, first, elo0, elo1, verdict, conclusion):
    run = describe(f"a={first}", "b=greedy", pairs=400, sprt=Sprt(elo0, elo1))
    standings = Standings.load(stored_run(tmp_path, run))
    measured, answer = standings.to_json()["conclusion"].split(" The test finds that ")
    assert (standings.to_json()["verdict"], answer) == (verdict, conclusion)
    lead = standings.pairings[0]
    size = {"greedy": "is level with b", "heuristic": f"leads b by {lead.elo:.0f} Elo"}
    assert measured.startswith(f"a {size.get(first, f'trails b by {-lead.elo:.0f} Elo')} (95% interval: ")
    assert f"Verdict: {standings.conclusion}" in words(standings)


def test_a_capped_duel_whose_interval_is_clear_advises_no_more_matches(tmp_path):
    standings = Standings.load(stored_run(tmp_path, describe("a=random", "b=greedy", pairs=15, sprt=Sprt())))
    assert (standings.verdict, standings.pairings[0].elo_high < 0) == ("undecided", True)
    assert re.match(r"a trails b by \d+ Elo .* by that interval a is not stronger than b", standings.conclusion)
    assert "--extend" not in words(standings)


def test_a_gap_with_luck_taken_out_is_labelled(tmp_path):
    standings = Standings.load(stored_run(tmp_path, describe("a=random", "b=random", months=1)))
    (raw,) = standings.gaps
    assert "luck" not in remarks.on_neighbours(standings)[0]
    standings.best_gaps = (replace(raw, elo=4.0),)
    expected = f"{raw.elo:.0f} Elo apart, cannot be told apart. With luck taken out, the gap is 4: "
    assert expected in remarks.on_neighbours(standings)[0]


def test_luck_is_advised_only_for_slow_players_that_are_not_told_apart(tmp_path):
    standings = Standings.load(stored_run(tmp_path, describe("a=random", "b=random", months=1)))
    assert "--luck on" not in words(standings)
    standings.players = tuple(replace(player, ms_per_decision=50) for player in standings.players)
    assert f"koikoi report {tmp_path} --luck on" in standings_text(standings).splitlines()


def test_a_tuning_gives_its_gain_against_its_opponent_and_the_values_to_use(tmp_path):
    tuned = tune(
        "heuristic", {"caution": (1, 6)}, against="random", matches=600, months=2, seed=1, out=tmp_path, debug=True
    )
    gain = tuned.pairing("tuned", "random").elo - tuned.pairing("untuned", "random").elo
    assert (tuned.tuning.against, tuned.tuning.elo) == ("random", pytest.approx(gain, abs=0.5))
    assert tuned.tuning.elo_low < 0 < tuned.tuning.elo_high
    assert re.search(r"Elo against random .* keep the untuned ones: caution=3.0.$", tuned.tuning.conclusion)


def test_of_two_players_the_second_is_the_anchor_and_the_first_has_their_pairings_figures(tmp_path):
    standings = Standings.load(stored_run(tmp_path, describe("heuristic", "random", months=1)))
    first, (pairing,) = standings["heuristic"], standings.pairings
    assert (standings.anchor, standings["random"].elo) == ("random", 0)
    assert (first.elo_low, first.elo, first.elo_high) == pytest.approx((pairing.elo_low, pairing.elo, pairing.elo_high))
    assert words(standings).count(f"{pairing.elo_low:+.0f} to {pairing.elo_high:+.0f}") == 1
    assert "Cross table" not in words(standings)


def test_an_anchor_can_be_put_at_a_rating(run, standings):
    moved = Standings.load(run, anchor="greedy=1500")
    assert (moved.anchor, moved.to_json()["anchor_elo"], moved.gaps) == ("greedy", 1500, standings.gaps)
    for there, here in zip(
        moved.players + moved.history[2].ratings, standings.players + standings.history[2].ratings, strict=True
    ):
        assert (there.elo_low, there.elo, there.elo_high) == (
            here.elo_low + 1500,
            here.elo + 1500,
            here.elo_high + 1500,
        )
    assert "1 greedy 1500 " in words(moved)
    assert "anchored with greedy at 1500." in words(moved)


@pytest.mark.parametrize("elo", ["", "high", "nan", "inf", "1e9"])
def test_an_anchors_rating_is_a_number(run, elo):
    with pytest.raises(InputError, match="the anchor's Elo must be a number"):
        Standings.load(run, anchor=f"greedy={elo}")


def test_an_anchors_name_may_hold_an_equals_sign(tmp_path):
    run = stored_run(tmp_path, field(["greedy", "mine:depth=1"], pairs=1, months=1))
    assert Standings.load(run, anchor="mine:depth=1")["mine:depth=1"].elo == 0
    assert Standings.load(run, anchor="mine:depth=1=-20.5")["mine:depth=1"].elo == -20.5


def test_no_advice_rests_on_a_gap_that_is_only_noise():
    assert remarks.remedy(Gap("a", "b", 12, 20, 1800)) == "about 1,800 more matches a pairing may settle it"
    assert remarks.remedy(Gap("a", "b", 0.35, 20, 3_300_000)).startswith("they are level to within 21 Elo")
