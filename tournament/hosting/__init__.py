"""Players in processes: start, ask, time, measure, kill, capture output. docs/development.md has the picture.

host.py            what tasks call: `Host.check` and `Host.play`, with the types of config.py and matches.py
supervisor.py      the host of a worker: it puts players in a process_pool.py, and waits under watchdog.py
player_process.py  one such process, in which referee.py asks seats.py, and plays the games of shared_results.py
"""
