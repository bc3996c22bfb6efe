import json
import random
import zlib
from pathlib import PurePosixPath, PureWindowsPath

import numpy as np
import pytest

from koikoi import InputError, Rules
from koikoi.tournament.config.lineup import Span
from koikoi.tournament.ratings import NOT_PLAYED, Sprt
from koikoi.tournament.store import STORE_FILE, Forfeit, Store, Withdrawal, schema
from koikoi.tournament.store.database import file_uri
from koikoi.tournament.store.encoding import decode_leads, decode_play, encode_play, half_points
from koikoi.tournament.store.styles import as_records, decode_styles
from tests.tournament.runs import batch_of, cut, describe, finish, play, stored_run

LONGEST_RULES = Rules(blind_match=True, koikoi_limit="unlimited")
RICHEST_RULES = Rules(field_multiplier=True, koikoi_bonus=True, yaku=dict.fromkeys(Rules().yaku, 1000))


@pytest.mark.parametrize("rules", ["classic", "koikoi-japan", LONGEST_RULES, RICHEST_RULES])
def test_packing_loses_nothing(rules):
    results, _ = play(describe("random", "random", rules=rules), Span(0, 0, 300))
    assert np.array_equal(decode_play(encode_play(results), 600), results)


@pytest.mark.parametrize(("size", "rules"), [(1, "classic"), (1, LONGEST_RULES), (13, "classic"), (1000, "classic")])
def test_a_match_takes_well_under_300_bytes(tmp_path, size, rules):
    stored_run(tmp_path, describe("random", "random", pairs=1000, rules=rules), size)
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) / 2000 < 200


def test_missing_names_the_holes(tmp_path):
    config = describe("greedy", "random", "c=random", pairs=10)
    with Store.create(tmp_path, config) as store:
        store.add(*(batch_of(config, span) for span in [Span(0, 7, 2), Span(1, 0, 10), Span(0, 2, 3)]))
    with Store.open(tmp_path, write=True) as store:
        assert store.missing() == [(0, 0, 2), (0, 5, 2), (0, 9, 1), (2, 0, 10)]
        finish(store)
        assert store.missing() == []
        store.extend(config.extended(pairs=12))
    with Store.open(tmp_path) as store:
        assert store.missing() == [(0, 10, 2), (1, 10, 2), (2, 10, 2)]


def test_any_span_reads_back_as_it_was_played(tmp_path):
    config = describe(pairs=40)
    spans = cut(config.spans, 7)
    random.Random(1).shuffle(spans)
    with Store.create(tmp_path, config) as store:
        store.add(*(batch_of(config, span) for span in spans))
        read = np.concatenate([matches.results for matches in store.matches(Span(0, 5, 25))])
    assert np.array_equal(read, play(config, Span(0, 5, 25))[0])


def test_a_duel_stands_where_its_first_pairs_put_it_however_they_arrive(tmp_path):
    config = describe(pairs=400, months=1, sprt=Sprt(0, 20))
    spans = cut(config.spans, 7)
    random.Random(1).shuffle(spans)
    results = np.full(400, NOT_PLAYED, np.uint8)
    with Store.create(tmp_path, config) as store:
        for span in spans:
            store.add(batch := batch_of(config, span))
            results[span.first_pair : span.stop] = half_points(decode_leads(batch.leads))
            assert store.duel() == config.sprt.advance(results)
        assert store.duel().verdict
        store.withdraw(Withdrawal(1, "too many forfeits", {0: 25}))
        assert store.duel() == config.sprt.advance(results[:25])


def test_pairs_are_stored_once_and_a_failed_write_leaves_nothing(tmp_path):
    config = describe()
    with Store.create(tmp_path, config) as store:
        store.add(batch_of(config, Span(0, 2, 3)))
        before = store.styles(0)
        for overlapping in (Span(0, 4, 1), Span(0, 0, 3), Span(0, 1, 6)):
            with pytest.raises(ValueError, match="stored already"):
                store.add(batch_of(config, Span(0, 8, 2)), batch_of(config, overlapping))
        assert store.missing() == [(0, 0, 2), (0, 5, 5)]
        assert np.array_equal(store.styles(0), before)


def test_a_run_is_never_overwritten(tmp_path):
    before = (stored_run(tmp_path, describe()) / STORE_FILE).read_bytes()
    with pytest.raises(InputError, match="holds a run already"):
        Store.create(tmp_path, describe(seed=8))
    assert (tmp_path / STORE_FILE).read_bytes() == before


def test_an_extension_must_be_one(tmp_path):
    with Store.create(tmp_path, describe()) as store, pytest.raises(ValueError, match="keep the number"):
        store.extend(describe(pairs=20))


def test_a_reader_sees_one_moment_of_a_run_that_is_being_written(tmp_path):
    config = describe()
    with Store.create(tmp_path, config) as writer:
        writer.add(batch_of(config, Span(0, 0, 4)))
        with Store.open(tmp_path) as reader:
            finish(writer)
            assert reader.missing() == [(0, 4, 6)]
        with Store.open(tmp_path) as reader:
            assert reader.missing() == []


def test_a_withdrawal_ends_its_pairings(tmp_path):
    with Store.create(tmp_path, describe("greedy", "random", "c=random")) as store:
        store.withdraw(Withdrawal(2, "fails", {1: 3}))
    with Store.open(tmp_path) as store:
        assert store.withdrawals == {2: Withdrawal(2, "fails", {1: 3})}
        assert store.missing() == [(0, 0, 10), (1, 0, 3)]


def test_forfeits_keep_their_text_within_bounds_and_repeats_cost_little(tmp_path):
    detail = "start \udcff" + "x" * 100_000 + "the error"
    forfeits = [Forfeit(pair, 1, 0, "two\nlines", detail, "koikoi ...") for pair in range(200)]
    with Store.open(stored_run(tmp_path, describe(pairs=200), forfeits=forfeits)) as store:
        read = list(store.forfeits(0))
    assert [each.pair for each in read] == list(range(200))
    assert (read[0].reason, read[0].command, len(read[0].detail)) == ("two\\nlines", "koikoi ...", 8000)
    assert read[0].detail.startswith("start \\udcff")
    assert read[0].detail.endswith("the error")
    assert (tmp_path / STORE_FILE).stat().st_size < 100_000


def test_styles_are_read_by_name_and_those_of_version_1_by_their_fixed_order():
    def decoded(totals):
        return as_records(decode_styles(zlib.compress(json.dumps([totals] * 2).encode()), Rules()))[1]

    old = decoded(list(range(35)))
    assert (old["points_won"].tolist(), old["yaku"][15], old["calls"], old["nanoseconds"]) == ([4, 5], 24, 26, 34)
    new = decoded({"yaku": {"shiko": 3}, "calls": 7, "a later statistic": 1})
    assert (new["yaku"][:3].tolist(), new["calls"], new["decisions"]) == ([0, 3, 0], 7, 0)


def test_a_further_table_needs_no_new_version(tmp_path, monkeypatch):
    stored_run(tmp_path, describe())
    for tables in (schema._OPTIONAL_TABLES, schema._TABLES):
        monkeypatch.setitem(tables, "notes", "(text TEXT)")
    for write, rows in [(False, []), (True, []), (False, [("new",)])]:
        with Store.open(tmp_path, write=write) as store:
            assert store._connection.execute("SELECT * FROM notes").fetchall() == rows
            if write:
                with store._transaction():
                    store._connection.execute("INSERT INTO notes VALUES ('new')")


def test_an_unknown_setting_is_not_taken_for_damage(tmp_path):
    with Store.create(tmp_path, describe()) as store, store._transaction():
        store._connection.execute("UPDATE run SET description = json_set(description, '$.handicap', 1)")
    with pytest.raises(InputError, match=r"from a newer koikoi .*handicap"):
        Store.open(tmp_path)


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PurePosixPath("/runs/a b?"), "file:///runs/a%20b%3F"),
        (PureWindowsPath(r"C:\runs\a"), "file:///C:/runs/a"),
        (PureWindowsPath(r"\\server\share\a"), "file:////server/share/a"),
    ],
)
def test_a_path_as_sqlite_takes_it(path, uri):
    assert file_uri(path) == uri


def test_a_folder_with_odd_characters(tmp_path):
    with Store.open(stored_run(tmp_path / "é 花?mode=ro#%41", describe())) as store:
        assert store.missing() == []
