"""The layout, the wheel and the examples."""

import ast
import re
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
LAYERS = ["envs", "agents", "arena", "train", "play", "cli", "configs"]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_imports_only_from_those_above_it(layer):
    imported = set()
    for path in (ROOT / layer).glob("**/*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                imported |= {prefix + alias.name for alias in node.names}
    ours = {name.split(".")[1] for name in imported if name.startswith("doublecross.")}
    assert ours <= set(LAYERS[: LAYERS.index(layer) + 1])


def test_the_wheel_holds_every_file_under_one_name(tmp_path):
    source, wanted = tmp_path / "source", set()
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, source / layer, ignore=shutil.ignore_patterns("__pycache__"))
        wanted |= {
            f"doublecross/{p.relative_to(source).as_posix()}" for p in (source / layer).rglob("*.*")
        }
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
