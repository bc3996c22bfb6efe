"""Seasons and the deals of isolated runs, on stores that are filled without the runner."""

import dataclasses

import pytest

from koikoi import InputError, Match
from koikoi.engine.seeds import choose_secret
from koikoi.tournament.config.describing import extended_run, new_run
from koikoi.tournament.config.lineup import Span
from koikoi.tournament.config.options import TournamentOptions
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.store import Store
from koikoi.tournament.store.encoding import results_of
from koikoi.tournament.store.records.stored import StoredRecords
from tests.tournament.runs import batch_of, describe, finish, stored_run


def changed(config, notices=None, **options):
    return extended_run(config, TournamentOptions(**options), [].append if notices is None else notices.append)


def deals(store):
    """Each match's first deal, whoever has which hand."""
    return [frozenset(record.rounds[0].rewound().hands) for record in StoredRecords(store)]


def test_a_new_version_takes_the_name_and_plays_only_its_own_pairings_on_new_deals(tmp_path):
    with Store.open(stored_run(tmp_path, describe("ann=random", "greedy", "heuristic", pairs=3)), write=True) as store:
        before = deals(store)
        store.extend(changed(store.config, replace=["ann=greedy"]))
        assert store.config.names == ("ann@1", "greedy", "heuristic", "ann")
        assert [store.config.names_of(span.pairing) for span in store.missing()] == [
            ("greedy", "ann"),
            ("heuristic", "ann"),
        ]
        finish(store)
    with Store.open(tmp_path) as store:
        assert deals(store)[:18] == before
        assert len(deals(store)) == 30
        assert set(deals(store)[18:]).isdisjoint(before)


def test_a_retired_player_keeps_what_it_has_played_and_plays_no_more(tmp_path):
    with Store.create(tmp_path, describe("random", "greedy", "heuristic", pairs=4)) as store:
        store.add(batch_of(store.config, Span(0, 0, 2)))
        store.extend(changed(store.config, retire=["random"], players=["new=greedy"], matches=12))
        finish(store)
        played = {store.config.names_of(each): len(results_of(store.leads(each))) for each in range(6)}
    assert [pairs for names, pairs in played.items() if "random" in names] == [2, 0, 0]
    assert [pairs for names, pairs in played.items() if "random" not in names] == [6, 6, 6]


def test_several_retire_at_once_even_one_that_has_just_entered(tmp_path):
    with Store.create(tmp_path, describe("random", "greedy", "heuristic", pairs=4)) as store:
        store.add(batch_of(store.config, Span(0, 0, 2)), batch_of(store.config, Span(2, 0, 3)))
        store.extend(changed(store.config, replace=["heuristic=random"], retire=["random", "heuristic"]))
        kept = {player: each.kept for player, each in store.withdrawals.items()}
        assert (kept, store.missing()) == ({0: {0: 2, 1: 0}, 2: {1: 0, 2: 3}, 3: {}}, [])


def test_repeating_a_change_changes_nothing():
    options, notices = {"replace": {"ann": "greedy"}, "retire": ["heuristic"]}, []
    once = changed(describe("ann=random", "greedy", "heuristic"), **options)
    assert changed(once, notices, **options) == once == RunConfig.from_dict(once.to_dict())
    assert notices == ["ann is this version already.", "heuristic is retired already."]
    assert changed(once, replace=["ann=random"]).names == ("ann@1", "greedy", "heuristic", "ann@2", "ann")


def test_a_newer_built_in_replaces_the_older_under_a_name_with_an_equals_sign():
    config = describe("ismcts:sims=9", "greedy")
    older = dataclasses.replace(config.players[0], version="0")
    config = changed(
        dataclasses.replace(config, players=(older, config.players[1])), replace=["ismcts:sims=9=ismcts:sims=9"]
    )
    assert config.names == ("ismcts:sims=9@1", "greedy", "ismcts:sims=9")


def test_a_gauntlet_goes_on_with_the_new_version():
    config = changed(describe("ann=random", "greedy", "heuristic", gauntlet=True), replace=["ann=greedy"])
    assert {(1, 3), (2, 3)} <= set(config.pairings)
    assert (1, 2) not in set(config.pairings)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"retire": ["gredy"]}, "did you mean 'greedy'"),
        ({"replace": ["greedy"]}, "NAME=PLAYER"),
        ({"replace": ["greedy=random", "greedy@1=heuristic"]}, "replaced already"),
        ({"isolate": True}, "start a new run"),
    ],
)
def test_a_bad_change_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        changed(describe(), **options)


def test_an_isolated_run_plays_no_deal_twice_and_its_seed_gives_none_away(tmp_path):
    config = describe("random", "greedy", "heuristic", pairs=20, months=3, secret=choose_secret(None))
    with Store.open(stored_run(tmp_path, config, size=7)) as store:
        records = list(StoredRecords(store))  # which replays each and compares the points
    dealt = [frozenset(each.rewound().hands) for record in records for each in record.rounds]
    assert len(set(dealt)) == len(dealt) == 360
    assert config.known_seed is None
    assert config.secret not in repr(config) + repr(config.seed_of(0))
    for record in records[:4]:
        hands = record.rounds[0].rewound().hands
        assert Match(config.rules, seed=record.seed, pair=record.pair).rounds[0].hands == hands
        assert Match(config.rules, seed=config.seed, pair=record.pair).rounds[0].hands != hands


def test_a_seed_repeats_an_isolated_run_with_a_warning():
    notices = []
    first, again = (new_run(TournamentOptions(seed=5, isolate=True), notices.append) for _ in range(2))
    assert (first.secret, first.known_seed) == (again.secret, 5)
    assert "guesses the seed" in notices[0]
    assert new_run(TournamentOptions(isolate=True)).secret != new_run(TournamentOptions(isolate=True)).secret
