"""Pages that stand alone, and can step through a game."""

from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from doublecross.envs.render.text import initials
from doublecross.envs.render.view import View


def replay(position: View, players: tuple[str, str]) -> dict[str, Any]:
    """Return what `replay.js` needs to draw a game after any move, as JSON."""
    unowned = sum((stage.owners < 0).astype(int) for stage in position.stages())
    return {
        "players": players,
        "initials": initials(players),
        "moves": position.moves,
        "owners": position.owners.tolist(),
        "closedAt": np.asarray(unowned).tolist(),
        "score": position.score,
    }


def fill_page(template: Path, **values: Any) -> str:
    """Fill in a template, with all text escaped. It may include the styles and scripts here."""
    loader = jinja2.FileSystemLoader([template.parent, Path(__file__).parent])
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    return pages.get_template(template.name).render(values)
