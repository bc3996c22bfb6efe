import multiprocessing
import sys
from pathlib import Path

import numpy as np
import pytest

from koikoi import InputError, Rules, Strategy, load_strategy
from koikoi.strategies.loading.loader import load_player
from tests.strategies.players.bots import spec_of, write
from tests.strategies.positions import positions

OBSERVATIONS = [position.observe() for position in positions(Rules(), 2)]
SHARED = load_strategy("random")
DICE = """
from koikoi import Strategy
class Dice(Strategy):
    def act(self, obs): return obs.legal_actions[self.rng.integers(len(obs.legal_actions))]
"""
DICE_PROGRAM = """
import json, random, sys
for message in map(json.loads, sys.stdin):
    if "seed" in message:
        random.seed(message["seed"])
    action = random.choice(message["observation"]["legal_actions"]) if message["type"] == "act" else None
    print(json.dumps({"protocol": 1, "action": action}), flush=True)
"""
DICE_COMMAND = f'"{sys.executable}" -S dice.py'


class LoadsInInit(Strategy):
    def __init__(self, player="random"):
        self.part = load_strategy(player)

    def act(self, obs):
        return self.part.act(obs)


class UsesAGlobal(Strategy):
    def act(self, obs):
        return SHARED.act(obs)


class LoadsAHolder(Strategy):
    def act(self, obs):
        return load_strategy(UsesAGlobal).act(obs)


def actions(bot, seed):
    bot.rng = np.random.default_rng(seed)
    return [bot.act(obs) for obs in OBSERVATIONS]


@pytest.mark.parametrize("holder", [LoadsInInit, UsesAGlobal, LoadsAHolder])
def test_a_part_draws_from_the_generator_of_the_bot_that_asks_it(holder):
    bare = [actions(load_strategy("random"), seed) for seed in (1, 2, 1)]
    bots = [load_player(spec_of(holder)).create(np.random.default_rng(seed)) for seed in (1, 2, 1)]
    in_turn = [[bot.act(obs) for bot in bots] for obs in OBSERVATIONS]
    assert list(map(list, zip(*in_turn, strict=True))) == bare
    assert bare[0] != bare[1]


def test_a_file_is_loaded_with_its_parameters_and_each_strategy_is_new():
    write(
        "counter.py",
        "from koikoi import Strategy\n"
        "class Counter(Strategy):\n"
        "    def __init__(self, count: int = 0): self.count = count\n"
        "    def act(self, obs): self.count += 1; return obs.legal_actions[-1]\n",
    )
    for _ in range(2):
        bot = load_strategy("counter.py:count=5")
        assert (bot.act(OBSERVATIONS[0]), bot.count) == (OBSERVATIONS[0].legal_actions[-1], 6)


@pytest.mark.parametrize("player", ["ann/bot.py", "ann", "by_strategy", "by_command", f"cmd:{DICE_COMMAND}"])
def test_every_form_of_player_draws_from_its_holders_generator(player):
    for path in ("ann/bot.py", "by_strategy/main.py"):
        write(path, DICE)
    for path in ("dice.py", "by_command/dice.py"):
        write(path, DICE_PROGRAM)
    write("by_strategy/bot.toml", 'strategy = "main.py"')
    write("by_command/bot.toml", f"command = '{DICE_COMMAND}'")
    assert actions(LoadsInInit(player), 1) == actions(load_strategy(player), 1) != actions(LoadsInInit(player), 2)


def test_a_part_that_declares_its_own_rng_is_given_its_holders():
    class Declares(Strategy):
        rng = None

        def act(self, obs):
            return obs.legal_actions[0]

    class Holds(LoadsInInit):
        def __init__(self):
            super().__init__(Declares)

    holder = load_player(spec_of(Holds)).create(np.random.default_rng(1)).strategy
    assert holder.part.rng is holder.rng


def test_a_file_a_folder_and_a_command_play_on_in_another_process():
    write("ann/bot.py", DICE)
    write("dice.py", DICE_PROGRAM)
    bots = [load_strategy("ann/bot.py"), load_strategy("ann"), load_strategy(f"cmd:{DICE_COMMAND}")]
    for bot in bots[:2]:
        bot.act(OBSERVATIONS[0])
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        theirs = pool.starmap(_actions_at, [(bot, range(1, 30)) for bot in bots])
    assert theirs == [_actions_at(bot, range(1, 30)) for bot in bots]


def _actions_at(bot, indices):
    return [str(bot.act(OBSERVATIONS[index])) for index in indices]


def test_a_commands_process_serves_one_strategy_at_a_time_and_is_used_again():
    write(
        "first.py",
        "import json, sys\n"
        "open('starts', 'a').write('x')\n"
        "for message in map(json.loads, sys.stdin):\n"
        "    legal = message['observation']['legal_actions'] if message['type'] == 'act' else [None]\n"
        "    print(json.dumps({'protocol': 1, 'action': legal[0]}), flush=True)\n",
    )

    class Holds(LoadsInInit):
        def __init__(self):
            super().__init__(f'cmd:"{sys.executable}" first.py')

    loaded = load_player(spec_of(Holds))  # whose first instance keeps a process
    for _ in range(3):
        bots = [loaded.create(np.random.default_rng(0)) for _ in range(2)]
        assert [bot.act(OBSERVATIONS[0]) for bot in bots] == [OBSERVATIONS[0].legal_actions[0]] * 2
        del bots
    loaded.close()
    assert Path("starts").read_text() == "xxx"


@pytest.mark.parametrize(
    ("player", "cause"), [("champoin", "did you mean"), ("champion:sims=-1", "sims"), ([], "not a")]
)
def test_bad_players(player, cause):
    with pytest.raises(InputError, match=cause):
        load_strategy(player)
