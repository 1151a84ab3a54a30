"""The layout, the wheel and the examples."""

import ast
import graphlib
import re
import runpy
import shutil
import subprocess
import sys
import zipfile

import pytest
from paths import ROOT

LAYERS = "core envs configs agents adapters analysis arena train web play cli root".split()  # noqa: SIM905
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for layer in LAYERS
    for path in (ROOT / layer).glob("**/*.py")
}
FILE_ENDINGS = {"", "js", "mjs", "d.ts", "d.mts"}  # as in "doublecross.js", which is no module


def imports(module):
    """Our modules that one imports anywhere in it, or names in a string as an entry point."""
    named = set()
    for node in ast.walk(ast.parse(SOURCES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            named |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            inner = {f"{node.module}.{alias.name}" for alias in node.names}
            named |= {
                n if n.removeprefix("doublecross.") in SOURCES else node.module for n in inner
            }
        elif isinstance(node, ast.Constant) and re.fullmatch(r"[\w.:]+", str(node.value)):
            named.add(str(node.value).partition(":")[0])
    ours = {name.removeprefix("doublecross.") for name in named if name.startswith("doublecross.")}
    return ours - FILE_ENDINGS


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_imports_only_from_those_above_it(layer):
    used = {name for module in SOURCES if module.split(".")[0] == layer for name in imports(module)}
    assert used <= SOURCES.keys()
    assert {name.split(".")[0] for name in used} <= set(LAYERS[: LAYERS.index(layer) + 1])


def test_the_trainers_folders_import_only_from_those_below_them():
    order = ["config", "data", "selfplay", "algorithms", "supervision", "run", "collector", "loop"]
    for place, folder in enumerate(order):
        modules = [module for module in SOURCES if module.startswith(f"train.{folder}")]
        used = {name for module in modules for name in imports(module) if name.startswith("train")}
        assert {name.partition(".")[2].partition(".")[0] for name in used} <= {*order[: place + 1]}


def test_no_modules_import_each_other():
    order = graphlib.TopologicalSorter({module: imports(module) for module in SOURCES})
    assert set(order.static_order()) == SOURCES.keys()  # a cycle raises


def test_the_wheel_holds_every_file_under_one_name(tmp_path):
    source, wanted = tmp_path / "source", set()
    litter = shutil.ignore_patterns("__pycache__", ".*", "src")  # web/src ships as one bundle
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, source / layer, ignore=litter)
        files = (path.relative_to(source).as_posix() for path in (source / layer).rglob("*.*"))
        wanted |= {f"doublecross/{file.removeprefix('root/')}" for file in files}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = [
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--outdir",
        tmp_path,
        source,
    ]
    subprocess.run(build, check=True, capture_output=True, cwd=tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == wanted


def test_the_maskable_ppo_example():
    example = runpy.run_path(str(ROOT / "examples" / "maskable_ppo.py"))
    model = example["train"](steps=64, n_steps=64)
    assert model.num_timesteps == 64
    assert len(model.ep_info_buffer) >= 3  # games end, so the lines were legal


def test_no_pattern_repeats_a_group_possessively():
    """Python 3.11.2 matches those wrongly. An atomic group around a plain repeat is right."""
    possessive = re.compile(r"(?<!\\)\)[*+?]\+")
    assert [
        name for name, path in SOURCES.items() if possessive.search(path.read_text("utf-8"))
    ] == []
