import os
import shutil
import subprocess
import sys
import time

import llvmlite.binding as llvm
import numba
import numpy as np
import pytest
from llvmlite import ir
from numba.core.untyped_passes import TranslateByteCode

from koikoi.engine.core.chance import random_word
from koikoi.engine.machine import bits, calls
from koikoi.engine.machine.cache import remove_unused, sources_digest
from koikoi.engine.machine.failures import CompileError
from koikoi.engine.machine.jit import entry, kernel
from koikoi.engine.package import SOURCE_FOLDERS

DEAL = "import logging, koikoi; logging.basicConfig(level='INFO'); print(koikoi.playable_cards([3], [4])[1])"
TICK = """
import logging
from koikoi.engine.machine.calls import read_ticks
logging.basicConfig(level="INFO")
print(read_ticks() > 0)
"""


def test_every_form_of_nth_finds_the_same_bit():
    deposit, search = numba.njit(lambda word, rank: bits.nth(word, rank)), numba.njit(bits._search_nth)
    words = np.random.default_rng(1).integers(0, 2**52, 16)
    words[:3] = 0, 1, 2**52 - 1
    for rank in range(53):
        places = [[place for place in range(64) if word >> place & 1] for word in words.tolist()]
        expected = [1 << each[rank] if rank < len(each) else 0 for each in places]
        for form in (deposit, search, bits.nth):
            assert [form(word, rank) for word in words.tolist()] == expected


def test_random_word_is_splitmix64_compiled_or_not():
    published = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    for form in (random_word, numba.njit(lambda key, index: random_word(key, index))):
        assert [form(1234567, index) % 2**64 for index in range(3)] == published


@pytest.mark.parametrize(
    "changed", ["engine/actions.py", "engine/cards.py", "strategies/base.py", "koikoi/compiled.py"]
)
def test_a_change_to_any_source_changes_the_cache_key(tmp_path, changed):
    only_source = shutil.ignore_patterns("__pycache__", "*.npz")
    copies = [shutil.copytree(folder, tmp_path / folder.name, ignore=only_source) for folder in SOURCE_FOLDERS]
    before = sources_digest(copies)
    with (tmp_path / changed).open("a") as file:
        file.write("CHANGED = 1\n")
    assert sources_digest(copies) != before


@pytest.mark.parametrize(("hours_apart", "kept"), [(1, 6), (100, 4)])
def test_only_kernels_that_are_long_out_of_use_are_deleted(tmp_path, hours_apart, kept):
    folders = [*(tmp_path / f"kernels-{age:016x}" for age in range(6)), tmp_path / "kernels-of-mine"]
    for age, folder in enumerate(folders):
        (folder / "core").mkdir(parents=True)
        os.utime(folder, (0, time.time() - 3600 * hours_apart * age))
    remove_unused(tmp_path)
    assert sorted(tmp_path.iterdir()) == [*folders[:kept], folders[-1]]


def start(cache, code=DEAL):
    environment = os.environ | {"KOIKOI_CACHE_DIR": str(cache)}
    return subprocess.Popen([sys.executable, "-c", code], env=environment, text=True, stdout=-1, stderr=-1)


def test_processes_that_meet_a_cold_cache_compile_once_between_them(tmp_path):
    outputs = [process.communicate() for process in [start(tmp_path), start(tmp_path)]]
    assert [output for output, _ in outputs] == ["[3]\n"] * 2
    assert sorted("Compiling" in errors for _, errors in outputs) == [False, True]


def test_it_runs_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    output, errors = start(tmp_path / "file" / "cache", TICK).communicate()
    assert output == "True\n"
    assert "KOIKOI_CACHE_DIR" in errors


def test_a_fault_deep_in_kernels_is_named_without_being_compiled_again_at_every_level(monkeypatch):
    @kernel
    def faulty(word):
        return word + "1"

    def calling(callee):
        return kernel(lambda word: callee(word))

    deepest = calling(calling(calling(faulty)))
    compiled, translate = [], TranslateByteCode.run_pass
    monkeypatch.setattr(
        TranslateByteCode, "run_pass", lambda self, state: compiled.append(state.func_id.func) or translate(self, state)
    )
    with pytest.raises(CompileError) as caught:
        entry(lambda word: deepest(word))(1)
    assert caught.match(r"test_machine.py, line \d+, in faulty: there is no compiled add\(int64, .*\n +return word")
    assert compiled.count(faulty) == 1


def test_on_arm_the_clock_is_a_register_that_programs_may_read():
    module = ir.Module()
    module.triple = "aarch64-unknown-linux-gnu"
    builder = ir.IRBuilder(ir.Function(module, ir.FunctionType(ir.IntType(64), []), "ticks").append_basic_block())
    builder.ret(calls._emit_ticks(None, builder, None, ()))
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(module.triple).create_target_machine()
    assert "CNTVCT_EL0" in machine.emit_assembly(llvm.parse_assembly(str(module)))


@kernel
def scaled(value, factor=2):
    return value * factor


def test_a_kernel_takes_keywords_and_defaults_for_any_types():
    assert numba.njit(lambda: (scaled(3), scaled(factor=0.5, value=3)))() == (6, 1.5)
    with pytest.raises(numba.TypingError, match="missing a required argument: 'value'"):
        numba.njit(lambda: scaled(factor=3))()
