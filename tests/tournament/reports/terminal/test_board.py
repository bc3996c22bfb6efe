import random

import pytest
from rich.cells import cell_len

from koikoi import Cards, Round, Rules
from koikoi.engine.cards import CARDS
from koikoi.tournament.reports.terminal.board import draw_board, draw_cards

NAMES = ("north", "south")


def test_every_card_looks_different_without_colour():
    assert len({draw_cards([card]).plain for card in CARDS}) == 48


def test_a_mark_shows_without_colour():
    assert draw_cards([CARDS[0]], marked=Cards("1a")).plain != draw_cards([CARDS[0]]).plain


def test_a_hidden_hand_gives_nothing_away():
    one, other = (Round.from_cards(["1a 2a", hand], "5a 6a") for hand in ("3a 4a", "8c 12d"))
    assert draw_board(one, NAMES, hidden=1) == draw_board(other, NAMES, hidden=1)
    assert draw_board(one, NAMES) != draw_board(other, NAMES)


@pytest.mark.parametrize("rules", [Rules(), Rules(blind_match=True, koikoi_limit="unlimited")])
def test_the_board_fits_80_columns_and_shows_every_card_outside_the_stock(rules):
    for seed in range(6):
        position, rng = Round.deal(rules, seed=seed), random.Random(seed)
        while not position.is_over:
            board = draw_board(position, ["花札" * 40, "x" * 200]).plain
            assert max(map(cell_len, board.split("\n"))) <= 80
            assert board.count("\n") == 16
            assert all(card.name in board for card in CARDS if card not in position.stock)
            position.apply(rng.choice(position.legal_actions))


def test_names_stay_text():
    board = draw_board(Round.deal(seed=1), ["[red]x", "\x1b[2Jy"]).plain
    assert "[red]x" in board
    assert "\\x1b[2Jy" in board
