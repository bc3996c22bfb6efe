"""Random rule sets, and the bridge between the engine and the reference."""

import random

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from koikoi import Action, Round, Rules
from koikoi.engine.core.state import State
from koikoi.engine.machine.records import from_bytes
from koikoi.engine.round import parts_of
from tests import reference

PHASES = {
    "play": "play",
    "pick for played": "pick-for-played",
    "pick for drawn": "pick-for-drawn",
    "keep": "keep-or-leave",
    "decide": "stop-or-call",
}
ENDINGS = {"stop": "stopped", "exhausted": "exhausted", "lucky": "lucky"}
_HALF_THE_DECK = " ".join(f"{month}a {month}d" for month in range(1, 13))
OUTSIDE_THE_LANES = Rules(yaku={"out of reach": {"points": 1, "cards": _HALF_THE_DECK}})
"""Rules that play as classic does, but do not fit the byte lanes."""


def examples(count):
    return settings(
        max_examples=count, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )


def mix_options(rng):
    """Every option drawn by itself. Hypothesis's own draws would favour the defaults."""
    options = _mix_common_options(rng)
    if rng.random() < 0.6:
        options |= _mix_house_rules(rng)
    return with_random_yaku(options, rng) if rng.random() < 0.5 else options


def _mix_house_rules(rng):
    return {
        "call_multiplier": rng.choice(["none", "own", "opponent", "both"]),
        "max_call_multiplier": rng.choice([0, 0, 1, 2, 3]),
        "next_dealer": rng.choice(["winner", "loser", "alternate"]),
        "lucky_field": rng.choice([0, 6]),
        "redeal_field_triple": rng.random() < 0.4,
        "redeal_kuttsuki": rng.random() < 0.5,
    }


def with_random_yaku(options, rng):
    """Up to 16 yaku of the rules' own, and changes to the built-in ones."""
    own = {f"own {number}": rng.choice([0, 1, 5, 9]) for number in range(rng.choice([0, 1, 3, 16]))}
    points, tables = options["yaku"] | dict(sorted(own.items())), {}
    for name in points:
        if name in own or (name not in ("teshi", "kuttsuki") and rng.random() < 0.3):
            tables[name] = _random_table(name, name in own, rng)
    return options | {"yaku": points, "yaku_tables": tables}


def _random_table(name, is_own, rng):
    table, spare = {}, rng.sample([card for card in reference.DECK if card[-1] in "cd"], 24)
    if is_own or (name not in ("aka-tan", "ao-tan", "aka-ao-tan", "tsukifuda") and rng.random() < 0.3):
        cards = rng.sample(sorted(set(reference.DECK) - set(spare[:3])), rng.choice([1, 2, 3, 3, 6, 20]))
        table["cards"] = " ".join(cards)
        if rng.random() < 0.6 or name in ("ame-shiko", "sanko", "tane", "tan", "kasu"):
            table["needs"] = rng.randint(len(cards) // 3 + 1, len(cards))
    elif name in ("sanko", "tane", "tan", "kasu") and rng.random() < 0.5:
        table["needs"] = rng.randint(2, 4)
    if rng.random() < 0.4:
        table["void_with"] = " ".join(spare[: rng.randint(1, 3)])
    for flag in ("needs_other_yaku", "any_month" if name == "tsukifuda" else "extras"):
        if rng.random() < 0.5:
            table[flag] = rng.random() < 0.6
    return table


def _mix_common_options(rng):
    options = {name: rng.random() < 0.5 for name, value in reference.CLASSIC.items() if isinstance(value, bool)}
    changed = rng.choice([0, 0.3, 1])
    return options | {
        "months": rng.randint(1, 12),
        "koikoi_limit": rng.choice([0, 1, 2, 3, "unlimited", "unlimited"]),
        "double_from": rng.choice([0, 1, 7, 8, 15]),
        "oya_ken": rng.choice([0, 1, 6]),
        "sake_cup": rng.choice(["both", "either", "animal"]),
        "sake_after_koikoi": rng.choice([0, 0, 3, 9]),
        "start_points": rng.choice([0, 10, 30]),
        "yaku": {
            name: rng.choice([0, 0, 1, 2, 5, 6, 11, 1000]) if rng.random() < changed else points
            for name, points in reference.CLASSIC["yaku"].items()
        },
    }


seeds = st.integers(0, 2**63 - 1)
rngs = seeds.map(random.Random)
option_mixes = st.builds(
    lambda rng: rng.choice(list(reference.PRESETS.values())) if rng.random() < 0.2 else mix_options(rng), rngs
)


def names(cards):
    return {card.name for card in cards}


def action_of(pair):
    return Action(" ".join(filter(None, pair)))


def pair_of(action):
    return action.kind, action.card and action.card.name


def cards_of(dealt):
    """A round's hands, field and stock, as the reference takes them."""
    return [names(hand) for hand in dealt.hands], names(dealt.field), [card.name for card in dealt.stock]


def deal_both(options, rng):
    """One deal of the reference's, as an engine's round and as a reference's."""
    month, dealer = rng.randint(1, 12), rng.randrange(2)
    hands, field, stock = reference.deal(rng, options)
    played = Round.from_cards(hands, field, stock=stock, month=month, dealer=dealer, rules=Rules(**options))
    return played, reference.Round(options, month, dealer, hands, field, stock)


def choose(model, rng):
    """A random action, with a lean to calls and keeps, since long rounds reach the rare rules."""
    legal = model.legal_actions()
    bold = [action for action in legal if action[0] in ("koikoi", "keep")]
    return rng.choice(bold if bold and rng.random() < 0.6 else legal)


def steps(played, model, rng):
    """Play both rounds out alike, pausing at every position, the last included."""
    yield
    while not model.ending:
        action = choose(model, rng)
        model.apply(action)
        played.apply(action_of(action))
        yield


def assert_same_round(played, model):
    assert cards_of(played) == (model.hands, model.field, model.stock)
    assert [names(pile) for pile in played.piles] == model.piles
    assert list(played.calls) == model.calls
    assert played.yaku == (model.yaku(0), model.yaku(1))
    assert (played.month, played.dealer, played.multiplier) == (model.month, model.dealer, model.multiplier)
    assert [pair_of(action) for action in played.legal_actions] == model.legal_actions()
    assert played.is_over == bool(model.ending)
    if model.ending:
        outcome = played.outcome
        assert (outcome.ending, outcome.winner) == (ENDINGS[model.ending], model.winner)
        assert list(outcome.points) == model.points
    else:
        assert (played.player, played.phase) == (model.player, PHASES[model.step])
        assert (played.pending and played.pending.name) == model.pending


def state_of(played):
    """A copy of a round's state, for kernels."""
    return from_bytes(State, parts_of(played)[2])
