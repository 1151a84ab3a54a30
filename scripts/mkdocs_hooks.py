"""MkDocs takes only the folder `docs`. These add the README, the changelog and linked sources."""

import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parent.parent
_OUTSIDE = re.compile(r"\]\(\.\./([^)#]+)\)")  # a link from a page to a source file


def on_files(files: Files, config: Any) -> Files:
    for name, page in (("README.md", "index.md"), ("CHANGELOG.md", "changelog.md")):
        text = re.sub(r'(?<=[("])docs/', "", (ROOT / name).read_text("utf-8"))
        files.append(File.generated(config, page, content=text.replace("CHANGELOG", "changelog")))
    texts = (page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    for name in {name for text in texts for name in _OUTSIDE.findall(text)}:
        files.append(File.generated(config, f"source/{name}.txt", abs_src_path=str(ROOT / name)))
    return files


def on_page_markdown(markdown: str, **_: Any) -> str:
    return _OUTSIDE.sub(r"](source/\1.txt)", markdown)
