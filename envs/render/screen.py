"""The render modes that the environments share."""

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from doublecross.core.errors import DoublecrossError, one_of
from doublecross.envs.render.drawing import PAPER, picture
from doublecross.envs.render.text import diagram
from doublecross.envs.render.view import View

RENDER_MODES = ["ansi", "rgb_array", "human"]
RENDER_FPS = 4


class Screen:
    """Renders positions in one mode. `human` opens a pygame window."""

    def __init__(self, mode: str | None) -> None:
        self.mode = None if mode is None else one_of("render_mode", mode, RENDER_MODES)
        self._clock: Any = None

    def render(self, position: View) -> Any:
        if self.mode == "ansi":
            return diagram(position)
        if self.mode == "rgb_array":
            return np.array(picture(position))
        if self.mode == "human":
            self.show([position])
        else:
            warnings.warn("render() needs an environment made with a render_mode.", stacklevel=3)
        return None

    def show(self, positions: Sequence[View]) -> None:
        """Draw one position in the window, or several side by side."""
        try:
            import pygame
        except ImportError as error:
            raise DoublecrossError("A window needs pygame. Run: pip install pygame-ce") from error
        image = _tiled([picture(position) for position in positions])
        window = pygame.display.get_surface()
        if window is None or window.get_size() != image.size:
            window = pygame.display.set_mode(image.size)
            pygame.display.set_caption("doublecross")
        window.blit(pygame.image.frombytes(image.tobytes(), image.size, "RGB"))
        pygame.event.pump()
        pygame.display.flip()
        self._clock = self._clock or pygame.time.Clock()
        self._clock.tick(RENDER_FPS)

    def close(self) -> None:
        if self._clock:
            import pygame

            pygame.display.quit()
            self._clock = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Screen, (self.mode,)  # a window cannot be copied


def _tiled(pictures: list[Image.Image]) -> Image.Image:
    columns = math.ceil(math.sqrt(len(pictures)))
    width, height = (max(sizes) for sizes in zip(*(p.size for p in pictures), strict=True))
    size = (columns * width, math.ceil(len(pictures) / columns) * height)
    sheet = Image.new("RGB", size, PAPER)
    for number, one in enumerate(pictures):
        row, column = divmod(number, columns)
        sheet.paste(one, (column * width, row * height))
    return sheet
