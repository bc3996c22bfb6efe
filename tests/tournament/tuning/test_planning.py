from random import Random

import msgspec
import pytest

from koikoi import InputError
from koikoi.strategies.loading.loader import declared_parameters
from koikoi.strategies.players.parsing import parse_players
from koikoi.tournament.tuning import TuningPlan
from koikoi.tournament.tuning.planning import make_plan, range_texts


def planned(player, ranges, budget=20_000, has_opponent=False):
    (spec,) = parse_players([player])
    return make_plan(spec, declared_parameters(spec), range_texts(ranges), budget, has_opponent), spec


def test_types_and_starts_come_from_the_player():
    plan, spec = planned("ismcts:SIMS=50,exploration=2", {"Sims": (10, 90), "playout": ["greedy", "random"]})
    assert [str(each) for each in plan.parameters] == ["sims=10..90@50", "playout=greedy,random@random"]
    applied = plan.apply({"sims": "70", "playout": "greedy"}, spec)
    assert applied.text == "ismcts:exploration=2,sims=70,playout=greedy"
    assert applied.parameters == parse_players([applied.text])[0].parameters
    assert not planned("heuristic", "caution=0..5")[0].parameters[0].whole
    assert msgspec.json.decode(msgspec.json.encode(plan), type=TuningPlan) == plan


def test_a_command_has_placeholders_and_its_types_come_from_the_ranges():
    plan, spec = planned("cmd:echo --depth={depth} '{x} {}'", ["depth=1..4", "x = -1.0..1 @ 0.25"])
    assert [str(each) for each in plan.parameters] == ["depth=1..4@2", "x=-1.0..1.0@0.25"]
    applied = plan.apply({"depth": "3", "x": "0"}, plan.apply({"depth": "1", "x": "1"}, spec))
    assert (applied.command, applied.text) == (("echo", "--depth=3", "0 {}"), "cmd:echo --depth=3 '0 {}'")


def number(text):
    return planned("cmd:echo {x}", f"x={text}")[0].parameters[0]


@pytest.mark.parametrize(
    ("text", "start", "allowed"),
    [
        ("2..9:2", "6", "2 4 6 8"),
        ("-0.3..0.1:0.1", "-0.1", "-0.3 -0.2 -0.1 0 0.1"),
        ("0..1 : 0.5", "0.5", "0 0.5 1"),
        ("1..4:LOG", "2", "1 2 3 4"),
    ],
)
def test_only_the_values_on_a_step_are_tried(text, start, allowed):
    parameter, random = number(text), Random(1)
    probes = [parameter.probe([random.random()], 0.15, random) for _ in range(200)]
    assert {value for probe in probes for value in probe[:2]} == set(allowed.split())
    assert parameter.start == start
    assert number(str(parameter).removeprefix("x=")) == parameter


def test_a_log_scale_gives_each_power_of_ten_the_same_room():
    values = [number("0.0001..10:log").value([place]) for place in (0, 0.2, 0.4, 0.5, 1)]
    assert values == ["0.0001", "0.001", "0.01", "0.0316", "10"]


@pytest.mark.parametrize(
    ("text", "value", "advice"),
    [
        ("0.0001..10", "0.04", "try x=0.0001..10:log"),
        ("0.0001..10:log", "0.04", None),
        ("0.0001..10:log", "0.00011", "wider"),
        ("0.0..10", "0.04", "try x=0.001..10:log"),
        ("0.0..10", "0", None),
        ("0.0..10", "0.6", None),
        ("0..1000", "3", "try x=1..1000:log"),
        ("0..20:2", "0", None),
        ("1.0..1000", "3", "try x=1.0..1000.0:log"),
        ("-5.0..10", "-4.9", "wider"),
        ("0.0..10", "9.9", "wider"),
        ("2..9:2", "8", "wider"),
        ("0..9@0", "0", None),
    ],
)
def test_a_wider_range_is_advised_only_at_an_edge(text, value, advice):
    given = number(text).advice(value)
    assert advice in given if advice else given is None


@pytest.mark.parametrize("budget", [24, 999, 20_000, 10**8])
@pytest.mark.parametrize("has_opponent", [False, True])
def test_the_trials_leave_at_least_a_quarter_of_the_budget(budget, has_opponent):
    assert 0.6 * budget < planned("heuristic", "caution=0..5", budget, has_opponent)[0].matches <= 0.75 * budget


@pytest.mark.parametrize(
    ("player", "ranges", "message"),
    [
        ("heuristic", [], "1 to 100 parameters"),
        ("heuristic", "caution", "write NAME=LOW..HIGH"),
        ("heuristic", "cauton=0..1", "did you mean 'caution'"),
        ("heuristic", "caution=2..1", "the lower first"),
        ("heuristic", "caution=0..inf", "is no range"),
        ("heuristic", "caution=1", "needs a range"),
        ("heuristic", ["caution=0..1", "CAUTION=1,2"], "given twice"),
        ("heuristic", "caution=0..1@x", "no number"),
        ("heuristic", "caution=0..1:log", "cannot reach 0"),
        ("heuristic", "caution=0..1:0", "a step above 0"),
        ("heuristic", "caution=0..1:2", "fits in the range"),
        ("heuristic", "caution=0..1:", "write log"),
        ("heuristic", "caution=1..9:log:2", "write log"),
        ("ismcts", "sims=1..9:0.5", "whole ends and steps"),
        ("ismcts", "sims=0.5..9", "whole ends"),
        ("ismcts", "playout=0..1", "write playout=A,B,C"),
        ("learned", "weights=a.npz,b.npz", "is a file"),
        ("greedy", "x=0..1", "has no parameters"),
        ("cmd:echo", "x=0..1", "put {x}"),
    ],
)
def test_what_cannot_be_tuned(player, ranges, message):
    with pytest.raises(InputError, match=message):
        planned(player, ranges)
