"""The manual is true, and what the last release's manual showed still works."""

import ast
import importlib
import inspect
import itertools
import json
import re
import runpy
import shlex

import pytest
import typer.main
from paths import ROOT, STORED

from doublecross.cli.main import app
from doublecross.train import load_config

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
RELEASED = json.loads((STORED / "0.4.0" / "manual.json").read_text("utf-8"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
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

    packages = (p for x in ROOT.glob("*/__init__.py") for p in x.parent.rglob("__init__.py"))
    packages = [path for path in packages if path.parent.name != "root"]
    public = names_in(".".join(path.parent.relative_to(ROOT).parts) for path in packages)
    assert public == names_in(" ".join(REFERENCE["MODULES"].values()).split())
    assert [x.__name__ for x in public if not ast.get_docstring(definition_of(x))] == []


def definition_of(thing):
    return ast.parse(inspect.getsource(thing)).body[0]


def check_command(text):
    """Its options must exist. If it trains from a shipped config, that and its keys must load."""
    name, *words = shlex.split(text)
    parameters = typer.main.get_command(app).commands[name].params
    known = {flag for p in parameters for flag in (*p.opts, *p.secondary_opts)}
    assert {word for word in words if word.startswith("--")} <= known, text
    if name in ("train", "sweep") and re.fullmatch(r"[a-z0-9][a-z0-9-]+", words[0]):
        before_options = itertools.takewhile(lambda word: not word.startswith("--"), words[1:])
        load_config(words[0], before_options)


def test_the_manuals_commands_exist_and_take_those_options():
    text = "".join(page.read_text("utf-8") for page in PAGES).replace("\\\n", "")
    commands = re.findall(r"(?:\n|`)doublecross ((?!is )[a-z]+ [^`#\n]+)", text)
    assert len(commands) > 50
    for command in commands:
        check_command(command)


@pytest.mark.slow
@pytest.mark.parametrize("page", RELEASED)
def test_the_last_releases_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command in RELEASED[page]["commands"]:
        check_command(command)
    names = {}
    for lines in RELEASED[page]["python"]:
        exec("\n".join(lines), names)
