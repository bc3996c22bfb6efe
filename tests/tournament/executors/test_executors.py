"""What every executor does, and what local workers must not do to their caller."""

import errno
import multiprocessing
import os
import sys
import threading
from functools import partial
from pathlib import Path

import pytest

from koikoi import InputError
from koikoi.tournament.executors import ExecutorConfig
from koikoi.tournament.hosting.output import LOG
from tests.tournament.running.support import wait_for

EXECUTORS = {"in process": ExecutorConfig(debug=True), "local": ExecutorConfig(workers=2)}


def square(number, host):
    if number < 0:
        raise InputError("not below zero")
    return number * number


def place(host):
    return os.getpid(), os.getsid(0), threading.active_count()


def exit_once(host):
    LOG.info("about to exit")
    if not Path("exited").exists():
        Path("exited").touch()
        os._exit(1)
    return "done"


def always_exit(host):
    os._exit(2)


def fail_with(number, host):
    raise OSError(number, os.strerror(number))


@pytest.fixture(params=EXECUTORS)
def executor(request):
    with EXECUTORS[request.param].open() as opened:
        yield opened


def test_map_gives_answers_in_order(executor):
    tasks = [partial(square, number) for number in range(20)]
    assert list(executor.map(tasks + tasks[-1:])) == [number**2 for number in [*range(20), 19]]
    assert (list(executor.map([])), executor.collect(0)) == ([], [])


def test_collect_gives_the_task_with_its_answer_and_raises_its_error(executor):
    executor.submit(task := partial(square, 3))
    assert wait_for(executor.collect) == [(task, 9)]
    executor.submit(partial(square, -1))
    with pytest.raises(InputError, match="below zero"):
        wait_for(executor.collect)


def test_workers_stay_in_the_callers_session_and_no_thread_precedes_a_fork():
    threads = set(threading.enumerate())
    with ExecutorConfig(workers=1).open() as executor:
        assert next(executor.map([place]))[1:] == (os.getsid(0), 1)
        assert set(threading.enumerate()) <= threads


@pytest.mark.parametrize("callers", [None, "forkserver"])
def test_a_spawn_leaves_the_caller_as_it_was(callers, monkeypatch):
    monkeypatch.setenv("KOIKOI_START_METHOD", "spawn")
    before, spec, log = multiprocessing.get_start_method(allow_none=True), sys.modules["__main__"].__spec__, []
    multiprocessing.set_start_method(callers, force=True)
    try:
        with ExecutorConfig(workers=1).open(sink=log.append) as executor:
            assert list(executor.map([bool])) == [True]
        assert (multiprocessing.get_start_method(allow_none=True), sys.modules["__main__"].__spec__) == (callers, spec)
    finally:
        multiprocessing.set_start_method(before, force=True)
    assert log[0].getMessage() == "worker started by spawn"


def test_a_worker_that_dies_is_replaced():
    log = []
    with ExecutorConfig(workers=1).open(sink=log.append) as executor:
        assert list(executor.map([exit_once])) == ["done"]
    messages = [record.getMessage() for record in log]
    assert messages.count("about to exit") == 2
    assert "exited with status 1; another takes over" in messages[2]


def test_a_task_that_kills_every_worker_stops_the_run():
    with ExecutorConfig(workers=1).open() as executor, pytest.raises(InputError, match="died 10 times"):
        list(executor.map([always_exit]))


def test_only_a_real_shortage_is_called_one():
    with ExecutorConfig(workers=1).open() as executor:
        with pytest.raises(InputError, match="Free some memory"):
            list(executor.map([partial(fail_with, errno.ENOMEM)]))
        with pytest.raises(RuntimeError, match=r"(?s)a worker failed.*fail_with"):
            list(executor.map([partial(fail_with, errno.EINVAL)]))
