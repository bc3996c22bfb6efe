"""The table at which tournament matches are played and replayed."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from koikoi.engine.actions import actions_of
from koikoi.engine.core import fields, refereeing
from koikoi.engine.core.entries import packed_options, stock_order
from koikoi.engine.core.packing import Result, Script, follow_script
from koikoi.engine.core.refereeing import (
    DECISION,
    ILLEGAL,
    MATCH_END,
    ROUND_END,
    ROUND_START,
    SIGNAL_LEGAL,
    SIGNAL_PHASE,
    SIGNAL_SEAT,
    Board,
)
from koikoi.engine.core.state import ACTION_COUNT
from koikoi.engine.core.style import Style
from koikoi.engine.machine.calls import read_ticks
from koikoi.engine.machine.jit import address_of
from koikoi.engine.machine.records import Array, dtype_of, new_array
from koikoi.engine.observation import Observation, seen_by
from koikoi.engine.policy import Policy
from koikoi.engine.round import Round, restore_round
from koikoi.engine.rules import Rules
from koikoi.engine.seeds import SecretDeals, Seed, deal_key, match_seed

__all__ = ["DECISION", "ILLEGAL", "MATCH_END", "ROUND_END", "ROUND_START", "Replayer", "Table", "observation_at"]

_ALL_ACTIONS = (1 << ACTION_COUNT) - 1
_STYLE = dtype_of(Style)


def observation_at(signal: int, view: bytes, rules: Rules, time_limit: float | None) -> Observation:
    """A decision, from the form in which `Table.play_on` hands it out. That is quick to send to another process."""
    legal = actions_of(signal >> SIGNAL_PHASE, signal >> SIGNAL_LEGAL & _ALL_ACTIONS)
    return Observation(view, signal >> SIGNAL_SEAT & 1, legal, rules, time_limit)


@cache
def _advance_address() -> int:
    """Remembered, since numba takes milliseconds to tell a `Board`'s type."""
    return address_of(refereeing.advance, new_array(Board, 1), 0, np.zeros(1, np.int64))


class Table:
    """Two players and the deals of one seed. Player `p` has seat `p ^ side`, for a `side` of 0 or 1.

    `policies` holds None for a player whose actions Python supplies. `keys` seed the compiled players.
    Around each compiled decision, `heartbeat[0]` (int64, perhaps in shared memory) grows, and its low two bits
    hold 1 + the deciding player, or 0 between decisions: a watchdog can tell who hangs or crashed.
    """

    def __init__(
        self,
        rules: Rules,
        seed: Seed,
        policies: Sequence[Policy | None],
        keys: Sequence[int] = (0, 0),
        shared_random: bool = False,
        *,
        time_limit: float | None = None,
        heartbeat: Array | None = None,
    ) -> None:
        self._rules, self._time_limit, self._policies = rules, time_limit, list(policies)
        self._heartbeat = np.zeros(1, np.int64) if heartbeat is None else heartbeat
        self._boards = new_array(Board, 1)
        self._board: Board = self._boards[0]
        # Fields are set through arrays, which is quicker than through records: a large field sets thousands of tables.
        self._boards["rules"].view(np.uint8).data[:] = packed_options(rules)
        self._state, self._view = (self._boards[name].view(np.uint8).data for name in ("state", "seen"))
        self._secret = seed if isinstance(seed, SecretDeals) else None
        self._boards["deal_key"] = deal_key(match_seed(seed, 0, 0))
        self._advance_address = _advance_address()
        chairs = self._boards["chairs"][0]
        self._ticks, self._styles = chairs["ticks"], chairs["style"].view((np.int64, _STYLE.itemsize // 8))
        self._signal, chairs["key"] = MATCH_END, [~key if shared_random else key for key in keys]
        for index, policy in enumerate(policies):
            if policy:
                self._policies.append(own := policy.fresh())
                chairs["policy"][index], chairs["settings"][index] = policy.address, own.settings_address
                chairs["initial_settings"][index] = policy.settings_address
                chairs["state_size"][index], chairs["always_timed"][index] = policy.state_size, not policy.cheap
        self._clock = time.perf_counter_ns(), read_ticks()

    def play_pairs(self, first_pair: int, pairs: int) -> Array:
        """The `Result`s of whole pairs between compiled players, side 0 first in each, with no return to Python.

        After an illegal action there are fewer than asked for: `seat` and `illegal_code` describe it.
        """
        results = new_array(Result, 2 * pairs)
        if self._secret:
            for index in range(len(results)):
                self.start(first_pair + index // 2, index % 2)
                if self.advance() != MATCH_END:
                    return results[:index]
                results[index] = self.result
            return results
        self._boards["pauses"] = False
        return results[
            : refereeing.play_pairs(self._boards, first_pair, results, self._heartbeat, self._advance_address)
        ]

    def start(self, pair: int, side: int, *, pauses: bool = False) -> None:
        """Begin a match to `advance` through. With `pauses`, it reports ROUND_START and ROUND_END too."""
        self._board.pauses = pauses
        self._board.timed = True
        self._choose_deals(pair, side)
        refereeing.start_match(self._boards, pair, side)

    def advance(self, code: int = -1) -> int:
        """Play on until Python is needed, and say why. After a DECISION, pass the chosen `Action.code`."""
        self._signal = refereeing.advance(self._boards, code, self._heartbeat)
        return self._signal & 7

    def play_on(self, deciders: Sequence[Callable[[int, bytes], int] | None]) -> int:
        """`advance` past every DECISION. By seat, `deciders` take what `observation_at` does, and give a code."""
        advance, boards, heartbeat, view = refereeing.advance, self._boards, self._heartbeat, self._view.tobytes
        signal = advance(boards, -1, heartbeat)
        while signal & 7 == DECISION and (decide := deciders[signal >> SIGNAL_SEAT & 1]):
            signal = advance(boards, decide(signal, view()), heartbeat)
        self._signal = signal
        return signal & 7

    def decision(self) -> Observation:
        """After a DECISION: what the seat to move knows."""
        return observation_at(self._signal, self._view.tobytes(), self._rules, self._time_limit)

    def observe(self, seat: int) -> Observation:
        """What a seat knows at a pause, with no legal actions."""
        return Observation(seen_by(seat, self._state.tobytes()), seat, (), self._rules, self._time_limit)

    @property
    def seat(self) -> int:
        """The seat to move."""
        return int(self._board.state.player)

    @property
    def illegal_code(self) -> int:
        return int(self._board.last_action)

    @property
    def result(self) -> Result:
        """The match so far. The next match overwrites it."""
        return self._board.result

    def take_styles(self) -> Array:
        """The players' `Style`s since the last call. Python's players are not timed."""
        nanoseconds, ticks = time.perf_counter_ns() - self._clock[0], read_ticks() - self._clock[1]
        styles = np.frombuffer(self._styles.copy(), _STYLE)  # as words, since numpy copies records field by field
        styles["nanoseconds"] = self._ticks * (nanoseconds / max(ticks, 1))
        self._styles.fill(0)
        self._ticks.fill(0)
        return styles

    def _choose_deals(self, pair: int, side: int) -> None:
        if self._secret:
            self._board.deal_key = deal_key(match_seed(self._secret, pair, side))


class Replayer(Table):
    """Plays stored `Result`s again from their moves."""

    def __init__(self, rules: Rules, seed: Seed) -> None:
        self._scripts = new_array(Script, 1)
        super().__init__(rules, seed, [Policy(follow_script, self._scripts[0], cheap=True)] * 2)

    def differences(self, first_pair: int, results: Array) -> Iterator[int]:
        """The indices of those of `results` (as `play_pairs` orders them) that do not replay to the same points."""
        self._board.pauses, index = False, 0
        arguments = self._scripts[0], self._heartbeat, self._advance_address
        while index < len(results):
            self._choose_deals(first_pair + index // 2, index % 2)
            stop = index + 1 if self._secret else len(results)
            index = refereeing.find_difference(self._boards, first_pair, results[:stop], index, *arguments)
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
        self._cue(pair, side, result, pauses=True)
        rounds: list[Round] = []
        keys = self._boards["round_key"]  # faster to read than a record's field
        while self.advance() == ROUND_START:
            dealt = self._state.tobytes()
            order = stock_order(fields.stock(dealt)[0], keys.item())
            finished = self.advance() == ROUND_END
            rounds.append(restore_round(dealt, order, self._rules, self._state.tobytes()))
            if not finished:
                break
        return rounds

    def states(self, pair: int, result: Result, side: int) -> bytes:
        """Two packed states for each of `rounds`: as it was dealt, and as far as it was played."""
        self._cue(pair, side, result, pauses=True)
        states, finished = bytearray(), True
        while finished and self.advance() == ROUND_START:
            states += self._state.tobytes()
            finished = self.advance() == ROUND_END
            states += self._state.tobytes()
        return bytes(states)

    def _cue(self, pair: int, side: int, result: Result, *, pauses: bool) -> None:
        self._scripts["result"], self._scripts["position"] = result, 0
        self.start(pair, side, pauses=pauses)
