"""Whole commands, timed from outside as a user would time them."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Cost:
    seconds: float
    runner_mb: float
    """The peak resident memory of the command's own process."""
    worker_mb: float
    """That of its largest worker, or of a process in which one plays."""
    store_bytes: int


def koikoi(*words: object, environment: Mapping[str, str] = {}) -> Cost:
    """Run a command in an empty folder."""
    peaks: dict[int, int] = {}
    with tempfile.TemporaryDirectory(prefix="koikoi-bench-") as folder, tempfile.TemporaryFile("w+") as errors:
        command, began = [sys.executable, "-m", "koikoi", *map(str, words)], time.perf_counter()
        process = psutil.Popen(
            command, cwd=folder, env={**os.environ, **environment}, stdout=subprocess.DEVNULL, stderr=errors
        )
        while True:
            with suppress(psutil.Error):
                # A child that has none of its own is no worker: it fills numba's cache, and ends before they start.
                families = [[child, *below] for child in process.children() if (below := child.children(True))]
                for each in chain([process], *families):
                    peaks[each.pid] = max(peaks.get(each.pid, 0), each.memory_info().rss)
            with suppress(psutil.TimeoutExpired):
                status = process.wait(0.1)
                break
        seconds = time.perf_counter() - began
        if status:
            errors.seek(0)
            raise RuntimeError(f"{' '.join(command)} failed:\n{errors.read()}")
        stored = sum(path.stat().st_size for path in Path(folder).rglob("*.sqlite*"))
    return Cost(seconds, peaks.pop(process.pid, 0) / 1e6, max(peaks.values(), default=0) / 1e6, stored)
