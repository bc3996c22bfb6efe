"""The processor that numba compiles for, and the instructions worth using on it."""

from functools import cache

import llvmlite.binding as llvm
from numba import config

from koikoi.engine.machine.internals import get_host_cpu_features

# These have pdep, but in microcode that is slower than the portable search.
_SLOW_DEPOSIT = ("bdver4", "znver1", "znver2")
_X86_SHUFFLES = {
    "avx512bw": (64, "llvm.x86.avx512.pshuf.b.512"),
    "avx2": (32, "llvm.x86.avx2.pshuf.b"),
    "ssse3": (16, "llvm.x86.ssse3.pshuf.b.128"),
}


def target_name() -> str:
    """LLVM's name for the processor. `NUMBA_CPU_NAME=generic` selects the portable path."""
    return str(config.CPU_NAME or llvm.get_host_cpu_name())


@cache
def _features() -> frozenset[str]:
    listed = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
    features = frozenset(feature[1:] for feature in listed.split(",") if feature.startswith("+"))
    # Every 64-bit ARM has NEON, though LLVM does not list it on every system.
    return features | {"neon"} if llvm.get_process_triple().startswith(("aarch64", "arm64")) else features


def has_fast_deposit() -> bool:
    return "bmi2" in _features() and target_name() not in _SLOW_DEPOSIT


def byte_shuffle() -> tuple[int, str | None]:
    """The bytes in the widest register that can look up a table, and LLVM's name for that instruction, if any."""
    if "neon" in _features():
        return 16, "llvm.aarch64.neon.tbl1.v16i8"
    return next((shuffle for feature, shuffle in _X86_SHUFFLES.items() if feature in _features()), (16, None))


def instructions_in_use() -> list[str]:
    """The names of the optional instructions that the kernels are compiled with."""
    wanted = {
        "popcnt": "popcnt",
        "bmi": "tzcnt",
        "ssse3": "SSSE3",
        "avx2": "AVX2",
        "avx512bw": "AVX-512",
        "neon": "NEON",
    }
    names = [name for feature, name in wanted.items() if feature in _features()]
    return names + ["pdep"] * has_fast_deposit()
