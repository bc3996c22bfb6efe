"""Which rows of the first layer belong to which inputs. Stored weights depend on every number here.

Version 1 of the network has the rows below `TACTICS_ROWS`, and version 2 has all.
"""

from typing import Annotated

from koikoi.engine.machine.records import Array, Record, scratch

SLOTS, TACTICS_SLOTS = 48, 32
SETTING_ROWS, TACTICS_ROWS, SHAPE_ROWS, RULE_ROWS, ROWS = 3784, 3848, 9856, 10048, 10112
CHANCE_ROWS, MONTHS_LEFT_ROWS = SETTING_ROWS + 32, SETTING_ROWS + 48


class Inputs(Record):
    """A position: the row of each of its features."""

    rows: Annotated[Array, "u2", SLOTS]
    tactics: Annotated[Array, "u2", TACTICS_SLOTS]


scratch_inputs = scratch(Inputs)
