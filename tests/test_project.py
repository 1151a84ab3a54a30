"""The layout, the wheel and the examples."""

import ast
import graphlib
import importlib
import inspect
import re
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import typer.main

from doublecross.cli.main import app
from doublecross.moved import MOVED

ROOT = Path(__file__).resolve().parent.parent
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
    return {"root.moved" if name == "moved" else name for name in ours - FILE_ENDINGS}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_imports_only_from_those_above_it(layer):
    used = {name for module in SOURCES if module.split(".")[0] == layer for name in imports(module)}
    assert used <= SOURCES.keys()  # so none of them is an old path
    assert {name.split(".")[0] for name in used} <= set(LAYERS[: LAYERS.index(layer) + 1])


def test_no_modules_import_each_other():
    order = graphlib.TopologicalSorter({module: imports(module) for module in SOURCES})
    assert set(order.static_order()) == SOURCES.keys()  # a cycle raises


def test_old_paths_lead_to_the_same_objects():
    for old, homes in MOVED.items():
        module = importlib.import_module(f"doublecross.{old}")
        for home in (importlib.import_module(f"doublecross.{name}") for name in homes):
            defined = [
                x for x in vars(home).values() if getattr(x, "__module__", 0) == home.__name__
            ]
            assert set(map(id, defined)) <= set(map(id, vars(module).values()))
    code = "import doublecross.envs as envs; assert envs.errors.InputError is envs.InputError"
    subprocess.run([sys.executable, "-P", "-c", code], check=True)
    with pytest.raises(ImportError):
        from doublecross.envs import never_was  # noqa: F401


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


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_the_docs_links_and_code_work(page, tmp_path, monkeypatch):
    text, names = page.read_text("utf-8"), {}
    links = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    monkeypatch.chdir(tmp_path)
    for code in re.findall(r"(?s)```python\n(.*?)```", text):
        exec(code, names)


REFERENCE = runpy.run_path(str(ROOT / "scripts" / "reference.py"))


def test_the_reference_is_up_to_date_and_explains_every_key_and_option():
    for path, text in REFERENCE["pages"]().items():
        assert path.read_text("utf-8") == text, "Run scripts/reference.py."
        assert re.findall(r"(?m)^\| (\S+) .*\|  \|$", text) == []


def test_the_reference_has_every_public_name_and_each_has_a_docstring():
    def names_in(modules):
        modules = [importlib.import_module(f"doublecross.{name}") for name in modules]
        found = (getattr(m, name) for m in modules for name in getattr(m, "__all__", ()))
        return {x for x in found if inspect.isfunction(x) or inspect.isclass(x)}

    public = names_in(
        name for name, path in SOURCES.items() if path.stem == "__init__" and name != "root"
    )
    assert public == names_in(" ".join(REFERENCE["MODULES"].values()).split())
    assert [x.__name__ for x in public if not ast.get_docstring(definition_of(x))] == []


def definition_of(thing):
    return ast.parse(inspect.getsource(thing)).body[0]


def test_the_manuals_commands_exist_and_take_those_options():
    commands = typer.main.get_command(app).commands
    text = "".join(
        page.read_text("utf-8") for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
    )
    typed = re.findall(r"(?:\n|`)doublecross (?!is )([a-z]+)( [^`#\n]*)", text)
    assert len(typed) > 50
    for name, rest in typed:
        known = {flag for p in commands[name].params for flag in (*p.opts, *p.secondary_opts)}
        assert set(re.findall(r" (--[\w-]+)", rest)) <= known, name + rest
