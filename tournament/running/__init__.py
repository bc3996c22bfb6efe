"""Which matches to play, when to stop, withdrawals, and writing the store. It knows nothing of processes.

runs.py     a run from its beginning, its resumption or its extension, to its standings
session.py  the loop: schedule.py hands out jobs.py, withdrawal.py judges forfeits, the store takes batches
"""
