import shlex

import pytest
from rich.cells import cell_len

from koikoi import Standings
from koikoi.tournament.ratings import Misfit
from koikoi.tournament.reports.terminal.ranking import standings_text
from koikoi.tournament.store import Forfeit, Store
from tests.tournament.runs import describe, stored_run


def report(folder, *players, forfeits=(), **settings):
    return str(Standings.load(stored_run(folder, describe(*players, months=1, **settings), forfeits=forfeits)))


@pytest.mark.parametrize(("count", "gauntlet"), [(2, False), (5, False), (5, True), (20, False), (20, True)])
@pytest.mark.parametrize(
    "stem", ["p", "a-bot-with-a-rather-long-name-and-then-some-more-", "花札の名人がつくったボット"]
)
def test_it_fits_80_columns_with_no_figure_cut(tmp_path, stem, count, gauntlet):
    text = report(tmp_path, *(f"{stem}{index}=random" for index in range(count)), pairs=1, gauntlet=gauntlet)
    assert max(map(cell_len, text.splitlines())) <= 80
    assert "…" not in text
    assert "\x1b" not in text
    assert text.isascii() == stem.isascii()


def test_the_figures_are_those_of_the_standings(tmp_path):
    standings = Standings.load(stored_run(tmp_path, describe("random", "greedy", "heuristic", pairs=600)))
    rows = [line.split() for line in str(standings).splitlines()]
    loser = standings["random"]
    figures = [f"{loser.elo:.0f}", f"{loser.elo_high - loser.elo:.0f}", f"{loser.score:.1%}", str(loser.wins)]
    assert ["3", "random", *figures, str(loser.draws), f"{loser.losses:,}", "<0.001"] in rows
    scores = [f"{100 * standings.pairing('random', other).score:.0f}" for other in ("heuristic", "greedy")]
    assert ["3", "random", *scores, "-"] in rows
    assert "anchored with greedy at 0" in str(standings)


def test_it_says_what_the_ratings_cannot(tmp_path):
    standings = Standings.load(stored_run(tmp_path, describe("a=random", "b=random", "c=random")))
    standings.cycles, standings.misfits = (
        (("a", "b", "c"),),
        (Misfit("c", "a", 80.2, -900.0), Misfit("a", "b", 500, 490)),
    )
    text = standings_text(standings, 200)
    assert "anchored with the mean at 0" in text
    assert "cannot be told apart: " in text
    assert "not transitive: a beats b beats c beats a." in text
    assert "c does better against a than the ratings predict: +80 Elo, not -900." in text
    assert "a does better against b" not in text  # its own interval allows the prediction


def test_a_bots_text_stays_text_and_its_command_can_be_pasted(tmp_path):
    folder = tmp_path / "my  runs" / "it's"
    words = ["koikoi", "rematch", str(folder), "--match", "3"]
    forfeit = Forfeit(
        1, 0, 0, "[bold]:smile:[/]", "Traceback\nValueError: \x1b[2J\nPosition: hand 1a", shlex.join(words)
    )
    stored_run(folder, describe("[red]=random", "[/x]=random", months=1), forfeits=[forfeit])
    text = standings_text(Standings.load(folder), len(shlex.quote(str(folder))) + 4)
    assert "[red], 1 time: [bold]:smile:[/]" in text
    assert "first in match 3, against [/x]" in text
    assert "ValueError: \\x1b[2J\n  Position: hand 1a\n" in text
    assert shlex.split(text.splitlines()[-1]) == words


@pytest.mark.parametrize(("count", "listed"), [(6, True), (7, False)])
def test_pairings_are_listed_or_pointed_to(tmp_path, count, listed):
    text = report(tmp_path, *(f"p{index}=random" for index in range(count)), pairs=1)
    assert ("p0 v p1" in text, "--json give each pairing" in text) == (listed, not listed)


def test_an_unfinished_run_gives_the_command_that_finishes_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Store.create("my run", describe()).close()
    assert "`koikoi resume 'my run'`" in standings_text(Standings.load("my run"), 200)
