"""How an observation and its mask are packed. Each outside trainer has its own idea of that."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from doublecross.core.errors import one_of
from doublecross.envs.observations import Observation


@dataclass(frozen=True)
class Form:
    """A packing of observations, single or in a batch."""

    keys: tuple[str, str] | None = ("observation", "action_mask")  # None: the mask is in `info`
    dtypes: tuple[Any, Any] = (None, np.int8)  # None: the layout's own
    # Whether an agent with nothing to draw is offered line 0, for a trainer that must sample one.
    never_empty: bool = False
    agents: tuple[str, str] = ("player_0", "player_1")
    autoreset: str = "NextStep"  # of a Gymnasium batch, unless another is asked for

    def space(self, plain: spaces.Dict) -> Any:
        """Return what becomes of an observer's space."""
        boxes: Any = plain["observation"], plain["action_mask"]
        view, mask = (
            spaces.Box(box.low, box.high, dtype=dtype or box.dtype)
            for box, dtype in zip(boxes, self.dtypes, strict=True)
        )
        return spaces.Dict(dict(zip(self.keys, (view, mask), strict=True))) if self.keys else view

    def __call__(self, observation: Observation) -> Any:
        view = np.asarray(observation["observation"], self.dtypes[0])
        if not self.keys:
            return view
        return {self.keys[0]: view, self.keys[1]: self.mask(observation)}

    def mask(self, observation: Observation) -> Any:
        mask = observation["action_mask"]
        if self.never_empty:
            mask = mask.copy()
            mask[..., 0] |= ~mask.any(-1)
        return np.asarray(mask, self.dtypes[1])


_FORMS = {
    "sb3": Form(),
    "torchrl": Form(dtypes=(np.float32, bool), never_empty=True, autoreset="Disabled"),
    "rllib": Form(("observations", "action_mask"), (np.float32, np.float32), never_empty=True),
    "tianshou": Form(("obs", "mask"), (np.float32, bool)),
    # AgileRL groups agents by what precedes a "_", and its IPPO mixes up a group's samples.
    "agilerl": Form(None, (np.float32, np.int8), never_empty=True, agents=("first", "second")),
}


def form_for(trainer: str | None) -> Form:
    """Return the form that a library wants, or by default PettingZoo's."""
    return Form() if trainer is None else _FORMS[one_of("trainer", trainer, _FORMS)]
