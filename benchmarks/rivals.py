"""The programs that the engine is measured against."""

import shutil
import subprocess
from importlib import import_module
from pathlib import Path

import numba

from koikoi.bench.workloads import Workload, require

_REFERENCE_ROUNDS = 2_000
_OPEN_SPIEL_SIMULATIONS = 10_000


def build_baseline(folder: Path, name: str = "random_rounds") -> Path | None:
    """A C program, compiled for the processor that numba compiles for; None without a compiler, BMI2 or AVX2."""
    program, source, compiler = folder / name, Path(__file__).with_name(f"{name}.c"), shutil.which("cc")
    command = [compiler, "-O3", f"-march={numba.config.CPU_NAME or 'native'}", source, "-o", program]
    return program if compiler and subprocess.run(command).returncode == 0 else None


def baseline_rate(program: Path) -> float:
    words = subprocess.run([program], capture_output=True, text=True, check=True).stdout.split()
    require(abs(float(words[2]) - 7.437) < 0.02, "C baseline")
    return float(words[-1])


def reference_rounds() -> int:
    points = import_module("tests.reference").play_random_rounds(_REFERENCE_ROUNDS)
    require(abs(points / _REFERENCE_ROUNDS - 7.437) < 0.8, "reference rounds")
    return _REFERENCE_ROUNDS


def open_spiel_simulations() -> Workload | None:
    """OpenSpiel has no Koi-Koi, so this is different work: its C++ ISMCTS on a card game of like length."""
    try:
        pyspiel = import_module("pyspiel")
    except ImportError:
        return None
    state = pyspiel.load_game("oh_hell", {"players": 3, "num_tricks_fixed": 8}).new_initial_state()
    while state.is_chance_node():
        outcomes = state.chance_outcomes()
        state.apply_action(outcomes[len(state.history()) * 7 % len(outcomes)][0])
    bot = pyspiel.ISMCTSBot(1, pyspiel.RandomRolloutEvaluator(1, 1), 2.0, _OPEN_SPIEL_SIMULATIONS)

    def simulate() -> int:
        require(bot.step(state) in state.legal_actions(), "OpenSpiel search")
        return _OPEN_SPIEL_SIMULATIONS

    return simulate
