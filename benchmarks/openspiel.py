"""OpenSpiel's ISMCTS beside ours, on the same decisions of one-month matches: `python -m benchmarks.openspiel`."""

import signal
import time
import traceback

import numpy as np
import pyspiel
from open_spiel.python.algorithms.ismcts import ISMCTSBot
from open_spiel.python.algorithms.mcts import RandomRolloutEvaluator

from koikoi import openspiel, tree_search

_MATCHES, _SIMULATIONS, _OUR_REPEATS = 3, 200, 20


def _decisions(game, rng):
    """Every choice of some random matches."""
    for _ in range(_MATCHES):
        state = game.new_initial_state()
        while not state.is_terminal():
            if state.is_player_node() and len(state.legal_actions()) > 1:
                yield state.clone()
            state.apply_action(rng.choice(state.legal_actions()))


def _rate(search, positions):
    """Simulations in a second of processor time."""
    search(positions[0])  # which may compile
    began = time.process_time()
    for position in positions:
        search(position)
    return _SIMULATIONS * len(positions) / (time.process_time() - began)


def _adapters_share(search, states):
    """Of samples of the stack, those within koikoi.openspiel. The engine counts, and so does pybind11's way in."""
    samples = []

    def sample(_, top):
        samples.append(any(frame.f_globals is vars(openspiel) for frame, _ in traceback.walk_stack(top)))

    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, 0.002, 0.002)
    for state in states:
        search(state)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return np.mean(samples)


if __name__ == "__main__":
    game, rng, legacy_rng = (
        pyspiel.load_game("koikoi", {"months": 1}),
        np.random.default_rng(1),
        np.random.RandomState(1),
    )
    states = list(_decisions(game, rng))
    bot = ISMCTSBot(game, RandomRolloutEvaluator(1, legacy_rng), 2.0, _SIMULATIONS, random_state=legacy_rng)
    theirs = _rate(bot.step, states)
    observations = [state.observe() for state in states] * _OUR_REPEATS
    ours = _rate(lambda obs: tree_search(obs, rng, sims=_SIMULATIONS, policy="random"), observations)
    print(f"OpenSpiel's ISMCTS, in Python  {theirs:12,.0f} simulations a second")
    print(f"  the adapter's share of that  {_adapters_share(bot.step, states):12.0%}")
    print(f"koikoi's tree_search           {ours:12,.0f} simulations a second, {ours / theirs:,.0f} times as many")
