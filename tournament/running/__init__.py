"""Playing runs. docs/tournaments.md describes what they promise.

runs.py        a run from its beginning, its resumption or its extension, to its standings
session.py     the loop: schedule.py hands out jobs, withdrawal.py judges forfeits, the store takes batches
pools.py       where jobs go: worker.py here, after preloading.py, or cluster.py elsewhere
supervisor.py  inside a worker: plays jobs.py in booths, under watchdog.py
booth.py       a process for players: referee.py, with seats.py and guests.py, writes to ledger.py
"""
