"""The referee as Python drives it: two players, and one game or many."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, cast

import numba
import numpy as np

from koikoi.engine.core import fields, refereeing
from koikoi.engine.core.entries import packed_options
from koikoi.engine.core.packing import Result, Script, follow_script
from koikoi.engine.core.refereeing import EVENT, MATCH_END, NO_ACTION, ROUND_END, ROUND_START, RecordedGame, Setup
from koikoi.engine.core.state import State
from koikoi.engine.core.style import Style
from koikoi.engine.decisions import Batch
from koikoi.engine.machine.calls import read_ticks
from koikoi.engine.machine.jit import address_of
from koikoi.engine.machine.records import CACHE_LINE, Array, aligned_bytes, dtype_of, new_array
from koikoi.engine.observation import NO_CLOCK, Clock, Observation, decision_at, seen_by
from koikoi.engine.policy import Policy
from koikoi.engine.round import Round, restore_round, stock_of
from koikoi.engine.rules import Rules
from koikoi.engine.seeds import SecretDeals, Seed, deal_key, match_seed

_STYLE, _STATE = dtype_of(Style), dtype_of(State)
_CALIBRATION_NANOSECONDS = 200_000


@cache
def advance_address() -> int:
    return address_of(refereeing.advance, 0, 0, 0, 0)


@cache
def direct_advance() -> Callable[[int, int, int, int], int]:
    """`refereeing.advance` without numba's search for the version that fits its arguments."""
    return cast(Any, refereeing.advance).compile((numba.int64,) * 4)  # type: ignore[no-any-return]


@cache
def _tick_nanoseconds() -> float:
    """The period of the processor's counter, by which compiled players are timed."""
    read_ticks()  # the first call loads it
    ticks, began = read_ticks(), time.perf_counter_ns()
    while (passed := time.perf_counter_ns() - began) < _CALIBRATION_NANOSECONDS:
        pass
    return passed / max(read_ticks() - ticks, 1)


def styles_of(games: Array) -> Array:
    """The two `Style`s of each game, as a view of words: numpy copies and adds records field by field, slowly."""
    return games["styles"].view((np.int64, _STYLE.itemsize // 8))


class Table:
    """Two players and the deals of one seed. Player `p` has seat `p ^ side`, for a `side` of 0 or 1.

    `policies` holds None for a player whose actions Python supplies, and `keys` seed the players. `games` and
    `heartbeat` (the words of a `Heartbeat`) may lie in shared memory. With `pauses`, a game also stops at each
    ROUND_START and ROUND_END. Only `RecordedGame`s keep moves, styles and times.
    """

    def __init__(
        self,
        rules: Rules,
        seed: Seed,
        policies: Sequence[Policy | None],
        keys: Sequence[int] = (0, 0),
        shared_random: bool = False,
        *,
        games: Array | None = None,
        heartbeat: Array | None = None,
        pauses: bool = False,
    ) -> None:
        self.rules, self._seed = rules, seed
        self._key = deal_key(match_seed(seed, 0, 0))
        self.games: Array = new_array(RecordedGame, 1) if games is None else games
        self._heartbeat = np.zeros(2, np.int64) if heartbeat is None else heartbeat
        self._kept: list[object] = list(policies)
        # Fields are set through arrays, which is quicker than through records: a large field sets thousands of tables.
        self._setup = setup = new_array(Setup, 1)
        setup["rules"].view(np.uint8).data[:] = packed_options(rules)
        setup["advance"], setup["heartbeat"] = advance_address(), self._heartbeat.ctypes.data
        setup["tick_nanoseconds"], setup["shared_random"] = _tick_nanoseconds(), shared_random
        self.address, self.first_game = setup.ctypes.data, self.games.ctypes.data
        records = self.games.dtype == dtype_of(RecordedGame)
        setup["games"], setup["game_stride"] = self.first_game, self.games.itemsize
        setup["pauses"], setup["records"], setup["timed"] = pauses, records, records
        setup["shows"] = records and len(self.games) == 1
        players = setup["players"][0]
        players["key"] = keys
        for index, policy in enumerate(policies):
            if policy:
                self._enter(players[index : index + 1], policy, is_timed=records and not policy.cheap)
        self.signals: Array = self.games["signal"]
        self._state = self.games["state"][:1].view(np.uint8).data

    def _enter(self, player: Array, policy: Policy, is_timed: bool) -> None:
        player["policy"], player["always_timed"] = policy.address, is_timed
        player["rules"].view(np.uint8).data[:] = packed_options(self.rules)  # for games that are already under way
        player["settings"] = player["initial_settings"] = policy.settings_address
        if policy.stateful:
            stride = policy.state_size + -policy.state_size % CACHE_LINE
            self._kept.append(states := aligned_bytes(stride * len(self.games)))
            player["settings"], player["state_stride"] = states.ctypes.data, stride
            player["state_size"] = policy.state_size

    def play_pairs(self, first_pair: int, pairs: int) -> Array:
        """The `Result`s of whole pairs between compiled players, side 0 first in each, with no return to Python.

        After an illegal action there are fewer than asked for.
        """
        results = new_array(Result, 2 * pairs)
        if isinstance(self._seed, SecretDeals):
            for index in range(len(results)):
                self.start(first_pair + index // 2, index % 2)
                if self.advance() != MATCH_END:
                    return results[:index]
                results[index] = self.result
            return results
        played = refereeing.play_pairs(self.address, self._key, first_pair, results)
        self._setup["timed"] = True
        return results[:played]

    def start(self, pair: int, side: int, game: int = 0) -> None:
        refereeing.start_match(self.address, range(len(self.games))[game], self._deal_key(pair, side), pair, side)

    def advance(self, code: int = NO_ACTION) -> int:
        """Play the first game on until Python is needed, and give the event. After a DECISION, pass a code."""
        return refereeing.advance(self.address, self.first_game, code, 0) & EVENT

    def advance_games(self, rows: Array, codes: Array, nanoseconds: int = 0) -> bool:
        """The same for these games, whose `codes` took so long each. False if it stopped at an illegal action."""
        return refereeing.advance_games(self.address, rows, codes, nanoseconds) == len(rows)

    def decision(self, game: int = 0) -> Observation:
        """After a DECISION: what the seat to move knows."""
        state = self.games["state"][game].tobytes()
        return decision_at(seen_by(fields.player(state)[0], state), self.rules)

    def decisions(self, rows: Array, clock: Clock = NO_CLOCK) -> Batch:
        """The same for these games."""
        views, random = np.empty(len(rows), _STATE), np.empty(len(rows))
        refereeing.show_games(self.address, rows, views, random)
        return Batch(views.view(np.uint8).tobytes(), random, self.rules, clock)

    def observe(self, seat: int, game: int = 0, clock: Clock = NO_CLOCK) -> Observation:
        """What a seat knows at a pause, with no legal actions."""
        state = self.games["state"][game] if game else self._state
        return Observation(seen_by(seat, state.tobytes()), seat, (), self.rules, clock)

    @property
    def result(self) -> Result:
        """The first game's match so far. The next match overwrites it."""
        result: Result = self.games["result"][0]
        return result

    def take_styles(self) -> Array:
        """The players' `Style`s in the first game since the last call."""
        words = styles_of(self.games)[0]
        styles = np.frombuffer(words.copy(), _STYLE)
        words.fill(0)
        return styles

    def _deal_key(self, pair: int, side: int) -> int:
        return deal_key(match_seed(self._seed, pair, side)) if isinstance(self._seed, SecretDeals) else self._key


class Replayer(Table):
    """Plays stored `Result`s again from their moves."""

    def __init__(self, rules: Rules, seed: Seed) -> None:
        self._scripts = new_array(Script, 1)
        super().__init__(rules, seed, [Policy(follow_script, self._scripts[0], cheap=True)] * 2)

    def differences(self, first_pair: int, results: Array) -> Iterator[int]:
        """The indices of those of `results` (as `play_pairs` orders them) that do not replay to the same points."""
        self._setup["pauses"], index = False, 0
        while index < len(results):
            key = self._deal_key(first_pair + index // 2, index % 2)
            stop = index + 1 if isinstance(self._seed, SecretDeals) else len(results)
            index = refereeing.find_difference(self.address, key, first_pair, results[:stop], index, self._scripts[0])
            if index < stop:
                yield index
                index += 1

    def count_pairs(self, first_pair: int, results: Array) -> None:
        """Add whole pairs to what `take_styles` gives."""
        list(self.differences(first_pair, results))

    def count_match(self, pair: int, side: int, result: Result) -> None:
        """Add one match to what `take_styles` gives."""
        self._cue(pair, side, result, pauses=False)
        self.advance()

    def rounds(self, pair: int, result: Result, side: int = 0) -> list[Round]:
        """A match's rounds as played. Where its moves run out or are illegal, the last is unfinished."""
        keys = self.games["round_key"]
        played = self._rounds(pair, result, side)
        return [restore_round(dealt, stock_of(dealt, keys.item()), self.rules, now) for dealt, now in played]

    def states(self, pair: int, result: Result, side: int) -> bytes:
        """Two packed states for each of `rounds`: as it was dealt, and as far as it was played."""
        return b"".join([dealt + now for dealt, now in self._rounds(pair, result, side)])

    def _rounds(self, pair: int, result: Result, side: int) -> Iterator[tuple[bytes, bytes]]:
        self._cue(pair, side, result, pauses=True)
        finished = True
        while finished and self.advance() == ROUND_START:
            dealt = self._state.tobytes()
            finished = self.advance() == ROUND_END
            yield dealt, self._state.tobytes()

    def _cue(self, pair: int, side: int, result: Result, *, pauses: bool) -> None:
        self._scripts["result"], self._scripts["position"], self._setup["pauses"] = result, 0, pauses
        self.start(pair, side)
