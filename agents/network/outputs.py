"""What a network returns, in any of the forms that a user's own may take."""

from collections.abc import Mapping
from typing import Any, Generic, NamedTuple, TypeVar

import torch
from torch import Tensor

# Finite, unlike minus infinity, so that entropy and gradients are too.
MASKED = -1e9
T = TypeVar("T")


class _Heads(NamedTuple, Generic[T]):
    logits: T  # [N, L]
    values: T  # [N] the result, from -1 for a loss to 1 for a win
    margins: T  # [N] the margin still to be made, as a share of the boxes left


class Outputs(_Heads[T]):
    """What a network says of N positions, for their movers: `logits`, `values` and `margins`.

    Any further outputs are attributes.
    """

    def with_further(self, further: Mapping[str, T]) -> "Outputs[T]":
        vars(self).update(further)
        return self


class Prediction(tuple[T, T]):
    """The same, but it unpacks as `logits, values`, for callers that need no more."""

    outputs: Outputs[T]

    @classmethod
    def of(cls, outputs: Outputs[T]) -> "Prediction[T]":
        prediction = cls(outputs[:2])
        prediction.outputs = outputs
        return prediction


def as_outputs(returned: Any) -> Outputs[Tensor]:
    """Read what a module returned. Missing margins are 0."""
    if isinstance(returned, Prediction | Outputs):
        return getattr(returned, "outputs", returned)  # type: ignore[arg-type]
    if isinstance(returned, Mapping):
        further = dict(returned)
        heads = [further.pop(name) for name in Outputs._fields if name in further]
    elif hasattr(returned, "_asdict"):
        further = dict([*returned._asdict().items()][2:])
        third = returned[2] if further and returned[2].ndim == 1 else None
        margins = further.pop("margins", third)
        heads = [*returned[:2], *([] if margins is None else [margins])]
    else:
        heads = list(returned)
        further = heads.pop() if isinstance(heads[-1], Mapping) else {}
    if len(heads) == 2:
        heads.append(torch.zeros_like(heads[1]))
    if len(heads) != 3:
        raise TypeError("it must return logits and values, and further outputs by name, in a dict")
    return Outputs(*heads).with_further(further)
