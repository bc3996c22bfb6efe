import pytest

from koikoi import Strategy, iter_matches, run_duel, run_tournament
from koikoi.tournament.store.records import moves_of

SMALL = {"matches": 20, "months": 2, "seed": 1, "debug": True}


class Dice(Strategy):
    def __init__(self):
        self.dice = self.rng

    def act(self, obs):
        return obs.legal_actions[self.dice.integers(len(obs.legal_actions))]


class WastefulDice(Dice):
    """It makes the same moves, but draws further numbers."""

    def __init__(self):
        super().__init__()
        self.rng.random(3)

    def start_round(self, obs):
        self.rng.integers(9)

    def act(self, obs):
        action = super().act(obs)
        self.rng.integers(9, size=obs.turn)
        return action


def mirrored_pairs(standings):
    games = [[moves_of(played) for played in record.rounds] for record in iter_matches(standings.run)]
    return sum(first == second for first, second in zip(games[::2], games[1::2], strict=True))


@pytest.mark.parametrize(
    "players", [("a=random", "b=random"), ("a=ismcts:sims=50", "b=ismcts:sims=50"), (Dice, WastefulDice)]
)
def test_in_a_duel_alone_the_random_numbers_go_with_the_seat(tmp_path, players):
    assert mirrored_pairs(run_duel(*players, out=tmp_path / "duel", **SMALL)) == 10
    assert mirrored_pairs(run_tournament(players, out=tmp_path / "tournament", **SMALL)) == 0


@pytest.mark.parametrize("player", ["random", Dice])
def test_shared_numbers_are_still_random(tmp_path, player):
    run = run_duel(player, player, out=tmp_path, **SMALL | {"matches": 100}).run
    decisions = [each for record in iter_matches(run) for each in record.decisions()]
    ranks = [
        each.observation.legal_actions.index(each.action)
        for each in decisions
        if each.turn in (13, 14) and each.action.kind == "play"
    ]
    assert 0.35 < sum(ranks) / len(ranks) < 0.65
