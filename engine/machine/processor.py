"""The processor that numba compiles for, and the instructions worth using on it."""

from functools import cache

import llvmlite.binding as llvm
from numba import config
from numba.core.codegen import get_host_cpu_features

# These have pdep, but in microcode that is slower than the portable search.
_SLOW_DEPOSIT = ("bdver4", "znver1", "znver2")


def target_name() -> str:
    """LLVM's name for the processor. `NUMBA_CPU_NAME=generic` selects the portable path."""
    return str(config.CPU_NAME or llvm.get_host_cpu_name())


@cache
def _features() -> frozenset[str]:
    listed = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
    return frozenset(feature[1:] for feature in listed.split(",") if feature.startswith("+"))


def has_fast_deposit() -> bool:
    return "bmi2" in _features() and target_name() not in _SLOW_DEPOSIT


def has_vector_popcount() -> bool:
    return "avx512vpopcntdq" in _features()


def instructions_in_use() -> list[str]:
    """The names of the optional instructions that the kernels are compiled with."""
    wanted = {"popcnt": "popcnt", "bmi": "tzcnt", "avx2": "AVX2", "avx512f": "AVX-512", "neon": "NEON"}
    names = [name for feature, name in wanted.items() if feature in _features()]
    return names + ["pdep"] * has_fast_deposit() + ["vpopcntq"] * has_vector_popcount()
