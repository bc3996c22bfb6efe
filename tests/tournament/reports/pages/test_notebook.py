"""What objects show in a notebook."""

import nbformat
import pytest
from nbclient import NotebookClient

from koikoi import Card, Cards, Round, Standings, Strategy, load_match, run_tournament
from tests.conftest import ROOT

NAME = '<img src=x onerror="alert(1)">&amp;'


@pytest.fixture
def shown(visit, tmp_path):
    """The frame in which a value is drawn, in a page that stands for a notebook."""

    def show(value):
        (path := tmp_path / "notebook.html").write_text(
            f"<!DOCTYPE html><input autofocus>{value._repr_html_()}", "utf-8"
        )
        page = visit(path, device="still")
        page.wait_for_function("document.querySelector('iframe').height != 120")
        return page.frames[1]

    return show


def cards_in(frame, selector):
    return Cards(frame.locator(f"{selector} [data-card]").evaluate_all("cards => cards.map(each => each.dataset.card)"))


def test_the_example_runs_and_draws_each_cell_that_has_a_value(tmp_path):
    notebook = nbformat.read(ROOT / "examples" / "notebook.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    drawn = [cell.outputs[-1].data["text/html"].split('"')[1] for cell in notebook.cells if cell.cell_type == "code"]
    assert drawn == ["Cards", "Round", "Observation", "Standings", "MatchRecord"]
    assert Standings.load(*tmp_path.glob("results/*")).forfeits == ()


def test_cards(shown):
    assert cards_in(shown(Cards("1a 8a 12d")), "body") == Cards("1a 8a 12d")
    assert cards_in(shown(Card("3b")), "body") == Cards("3b")
    assert Cards()._repr_html_() is None


def test_a_round_shows_both_hands_and_an_observation_only_its_own(shown):
    game = Round.deal(seed=3)
    for _ in range(5):
        game.apply(game.legal_actions[0])
    table = shown(game)
    assert (cards_in(table, ".seat-0 .hand"), cards_in(table, ".seat-1 .hand")) == game.hands
    for seat in (0, 1):
        table = shown(game.observe(seat))
        assert cards_in(table, ".seat-0") == game.hands[seat] | game.piles[seat]
        assert cards_in(table, ".seat-1") == game.piles[1 - seat]
        assert cards_in(table, "#field") == game.field
        assert table.locator(".back").count() == len(game.hands[1 - seat])
        assert table.locator(".seat-0.moving").count() == (game.player == seat)


def test_standings_and_a_replay_keep_names_as_text_and_leave_the_keyboard_alone(shown, tmp_path):
    named = type(NAME, (Strategy,), {"act": lambda self, obs: obs.legal_actions[0]})
    standings = run_tournament([named, "greedy", "random"], matches=20, months=1, debug=True, out=tmp_path / "run")
    table = shown(standings)
    assert set(table.locator("th .who").all_inner_texts()) == {NAME, "greedy", "random"}
    assert table.locator("figure svg").count() == 2
    viewer = shown(load_match(standings.run))
    viewer.wait_for_selector("#viewer:not([hidden])")
    assert viewer.locator(".seat-0 .name").inner_text() == NAME
    assert viewer.page.evaluate("document.activeElement.tagName") == "INPUT"
    viewer.click("[data-move=forward]")
    assert viewer.input_value("#scrub") == "1"
