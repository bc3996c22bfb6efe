"""A stored run of each shape that a report must cope with."""

from dataclasses import replace

from koikoi.tournament.config.lineup import Span
from koikoi.tournament.ratings import Sprt
from koikoi.tournament.store import Forfeit, Store, Withdrawal
from koikoi.tournament.tuning import Number, Trial, TuningPlan
from tests.tournament.reports.replay.examples import HOSTILE_NAMES
from tests.tournament.runs import batch_of, describe, finish

COMMAND = "koikoi tournament greedy random --matches 100 --seed 7"
ERROR = "<img src=x onerror=alert(1)> & \x1b[31m"


def field(names, **settings):
    config = describe(*(("greedy", "random")[index % 2] for index in range(len(names))), **settings)
    players = tuple(replace(spec, name=name) for spec, name in zip(config.players, names, strict=True))
    return replace(config, players=players)


def pair(folder):
    finish(store := Store.create(folder, describe(pairs=50, command=COMMAND)))
    return store


def crowd(folder):
    names = [f"ismcts:exploration=0.7,sims={number}" for number in range(40)]
    finish(store := Store.create(folder, field(names, pairs=4, months=1)))
    return store


def hostile(folder):
    store = Store.create(folder, field(HOSTILE_NAMES, pairs=6, months=2, command=f"koikoi {ERROR} {'x' * 300}"))
    finish(store, forfeits=[Forfeit(pair, 0, 1, ERROR, f"Traceback\n  {ERROR}{'y' * 300}", ERROR) for pair in (1, 2)])
    store.withdraw(Withdrawal(1, ERROR, kept={0: 6}))
    return store


def forfeited(folder):
    store = Store.create(folder, describe(pairs=1))
    finish(store, forfeits=[Forfeit(0, side, 0, "crashed") for side in (0, 1)])
    return store


def unfinished(folder):
    store = Store.create(folder, field(["a", "b", "c"]))
    store.add(batch_of(store.config, Span(0, 0, 1)))
    return store


def empty(folder):
    return Store.create(folder, describe())


def duel(folder):
    finish(store := Store.create(folder, describe(pairs=200, sprt=Sprt())))
    return store


def capped(folder):
    finish(store := Store.create(folder, describe("a=random", "b=random", pairs=20, months=1, sprt=Sprt(-50, 50))))
    return store


def withdrawn(folder):
    store = Store.create(folder, describe("crashy=random", "steady=random", pairs=7, months=1))
    finish(store, forfeits=[Forfeit(pair, side, 0, "crash") for pair in range(7) for side in (0, 1)])
    store.withdraw(Withdrawal(0, "10 forfeits by deal 7", kept={0: 7}))
    return store


def lopsided(folder):
    """Long names, and many matches: the most that a plot's axes must hold."""
    run = field(
        [f"a-very-long-name-for-a-bot:with=many,parameters={number}" for number in range(3)], pairs=20_000, months=1
    )
    finish(store := Store.create(folder, run), size=20_000)
    return store


def twins(folder):
    finish(store := Store.create(folder, describe("greedy", "greedy", pairs=5, months=1, gauntlet=True)))
    return store


def killed(folder):
    """A tuning that has played some of its trials."""
    caution = Number(name="caution", low=1, high=6, start="3", whole=False)
    plan = TuningPlan(
        parameters=(caution,),
        template="heuristic:caution={caution}",
        budget=100,
        trials=4,
        pairs=10,
        has_opponent=False,
    )
    store = Store.create(folder, describe("tuned=heuristic", "untuned=heuristic", tuning=plan))
    for number in range(2):
        store.add_trial(Trial(number, 2, 0))
    return store


RUNS = {
    each.__name__: each
    for each in (pair, crowd, hostile, forfeited, unfinished, empty, duel, capped, withdrawn, lopsided, twins, killed)
}
