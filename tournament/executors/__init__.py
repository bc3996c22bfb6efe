"""Where tasks run: in the caller, on local workers, or on Dask. base.py is the interface, and config.py chooses."""

from koikoi.tournament.executors.base import Executor, Task
from koikoi.tournament.executors.config import ExecutorConfig

__all__ = ["Executor", "ExecutorConfig", "Task"]
