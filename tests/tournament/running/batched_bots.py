"""Bots that decide in many matches at once."""

import numpy as np

from koikoi import BatchStrategy
from tests.tournament.running.bots import DEEDS


class Dice(BatchStrategy):
    """Says when it is made, and how many rows it has been shown at once."""

    most_rows = 0

    def __init__(self):
        print("made")

    def act_many(self, batch):
        if len(batch) > self.most_rows:
            self.most_rows = len(batch)
            print("rows", len(batch))
        place = (batch.random * batch.action_mask.sum(1)).astype(int)
        return (batch.action_mask.cumsum(1) <= place[:, None]).sum(1)


class Faulty(Dice):
    """Does its deed for the rows whose random number is below `rate`."""

    def __init__(self, deed: str, rate: float):
        self.deed, self.rate = deed, rate

    def act_many(self, batch):
        codes, is_due = super().act_many(batch), batch.random < self.rate
        if self.deed == "illegal":
            return np.where(is_due, -1, codes)
        if is_due.any():
            DEEDS[self.deed]()
        return codes


class Lonely(Dice):
    def act_many(self, batch):
        return super().act_many(batch)[:1]
