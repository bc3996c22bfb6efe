import math

import numpy as np
import pytest

from koikoi import Action, Match, Rules, Strategy
from koikoi.strategies.notes import MAX_LENGTH, MAX_NOTES, TOO_MANY, Note, listening, notes_wanted


class Talker(Strategy):
    def act(self, obs):
        return obs.legal_actions[0]


def heard(*calls):
    notes = []
    with listening(notes.append):
        for arguments in calls:
            Talker().note(*arguments)
    return notes


def test_either_part_may_be_left_out():
    action = Match(Rules(), seed=1).round.legal_actions[0]
    assert isinstance(action, Action)
    assert heard(["why"], ["", {action: np.float32(0.5)}]) == [Note("why", {}), Note("", {str(action): 0.5})]


def test_a_note_that_nobody_reads_is_not_even_looked_at():
    class Costly:
        def __str__(self):
            pytest.fail("it was formatted")

    heard(["first"])
    assert not notes_wanted()
    Talker().note(Costly())


def test_notes_are_cut_to_size():
    notes = heard(*[["x" * 10**6]] * 1000)
    assert (len(notes), len(notes[0].text), notes[-1]) == (MAX_NOTES + 1, MAX_LENGTH, TOO_MANY)


@pytest.mark.parametrize("values", [[0.5], {"stop": "high"}, {"stop": 10**400}, np.zeros(3)])
def test_values_that_are_not_numbers_are_named_and_raise_nothing(values):
    assert heard(["why", values])[0].text.startswith("why (values must map actions to numbers")


def test_what_is_not_finite_has_no_value():
    assert heard(["", {"stop": -math.inf, "koikoi": math.nan}])[0].values == {"stop": None, "koikoi": None}
