import os
from pathlib import Path

import psutil
import pytest

from koikoi.tournament.hosting import resources


def confine(monkeypatch, membership, files):
    for name, text in (files | {"membership": membership}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text + "\n")
    monkeypatch.setattr(resources, "_CGROUPS", Path())
    monkeypatch.setattr(resources, "_MEMBERSHIP", Path("membership"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)


@pytest.mark.parametrize(
    ("membership", "files", "cpus"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "300000 100000"}, 3),
        ("4:cpu,cpuacct:/docker/1", {"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ("4:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_a_containers_quota_limits_the_processors(membership, files, cpus, monkeypatch):
    confine(monkeypatch, membership, files)
    assert resources.cpu_count() == cpus


def test_a_containers_quota_limits_the_memory(monkeypatch):
    confine(monkeypatch, "0::/", {"memory.max": "1000"})
    assert resources.available_bytes() == 1000


def test_memory_is_measured_where_the_system_has_no_exact_figure(monkeypatch):
    def unsupported(process):
        raise OSError("invalid parameter")

    monkeypatch.setattr(psutil.Process, "memory_full_info", unsupported)
    meter = resources.Meter(os.getpid())
    assert (meter.exceeds(1), meter.exceeds(1 << 20), meter.cost() > 1 << 20) == (True, False, True)
