"""The compile cache never returns what an old source compiled to."""

import os
import subprocess
import sys

import pytest

KERNEL = """
from doublecross.core.jit import kernel
{imports}

@kernel
def {name}():
    return {value}
"""
REPORT = "from game.caller import outer; print(outer(), len(outer.stats.cache_hits))"


def write_callee(folder, value):
    source = KERNEL.format(imports="", name="inner", value=value)
    (folder / "game" / "deep" / "deeper" / "callee.py").write_text(source)


def write_package(folder, imports, call):
    (deeper := folder / "game" / "deep" / "deeper").mkdir(parents=True)
    (deeper / "__init__.py").write_text("from game.deep.deeper.callee import inner")
    source = KERNEL.format(imports=imports, name="outer", value=f"{call}()")
    (folder / "game" / "caller.py").write_text(source)
    write_callee(folder, 1)


def value_and_cache_hits(folder):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    command = [sys.executable, "-B", "-c", REPORT]
    return tuple(map(int, subprocess.check_output(command, cwd=folder, env=environment).split()))


@pytest.mark.parametrize(
    ("imports", "call"),
    [
        ("from game.deep.deeper import (\n    inner,\n)", "inner"),  # through a front door
        ("from game.deep import deeper", "deeper.inner"),
        ("import game.deep.deeper.callee as callee", "callee.inner"),
    ],
)
def test_editing_a_callee_in_a_sub_package_recompiles_its_caller(imports, call, tmp_path):
    write_package(tmp_path, imports, call)
    assert value_and_cache_hits(tmp_path) == (1, 0)
    write_callee(tmp_path, 2)
    assert value_and_cache_hits(tmp_path) == (2, 0)
    assert value_and_cache_hits(tmp_path) == (2, 1)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 40])
def test_a_cut_file_in_the_cache_is_compiled_again(suffix, kept, tmp_path):
    write_package(tmp_path, "from game.deep import deeper", "deeper.inner")
    value_and_cache_hits(tmp_path)
    for path in (tmp_path / "cache").rglob(f"*.{suffix}"):
        path.write_bytes(path.read_bytes()[:kept])
    assert value_and_cache_hits(tmp_path) == (1, 0)
    assert value_and_cache_hits(tmp_path) == (1, 1)


def test_a_callee_is_compiled_once_for_any_whole_number_and_says_that_it_compiles(tmp_path):
    source = KERNEL.format(imports="import numpy as np", name="outer", value="sum_of_three()")
    source += "@kernel\ndef twice(x):\n    return 2 * x\n"
    source += "@kernel\ndef sum_of_three():\n    return twice(1) + twice(2) + twice(np.int8(100))\n"
    (tmp_path / "game.py").write_text(source)
    code = "from game import outer, twice; print(outer(), len(twice.callee.signatures))"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    options = {"cwd": tmp_path, "env": environment, "capture_output": True, "text": True}
    first, second = (subprocess.run([sys.executable, "-c", code], **options) for _ in range(2))
    assert (first.stdout, first.stderr.count("is compiling")) == ("206 1\n", 1)
    assert (second.stdout, second.stderr) == ("206 0\n", "")


def test_our_kernels_work_where_the_user_has_switched_numba_off(tmp_path):
    code = (
        "import numba; from doublecross.envs import Position; f = lambda: 1;"
        "print(*Position('1x1', range(4)).score, numba.njit(f) is f)"
    )
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    out = subprocess.check_output([sys.executable, "-P", "-c", code], env=environment, text=True)
    assert out.split() == ["0", "1", "True"]
