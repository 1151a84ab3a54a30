"""A run's state in a checkpoint: tensors, and JSON that names them. Nothing is pickled."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from doublecross.core.errors import InputError

VERSION = 4  # which has the latest weights beside their average, and past selves who have left
_MARKS = {"tensor", "array", "tuple", "items"}  # a dict with just one of these keys stands for that


def split(tree: Any, tensors: dict[str, Tensor]) -> Any:
    """Move the arrays of nested dicts, lists and tuples into `tensors`, and return the rest."""
    match tree:
        case Tensor() | np.ndarray():
            name = f"state.{len(tensors)}"
            tensors[name] = tree if isinstance(tree, Tensor) else torch.from_numpy(tree.copy())
            return {"tensor" if isinstance(tree, Tensor) else "array": name}
        case np.generic():
            return tree.item()
        case Mapping() if all(isinstance(key, str) and key not in _MARKS for key in tree):
            return {key: split(value, tensors) for key, value in tree.items()}
        case Mapping():
            return {"items": [split(list(item), tensors) for item in tree.items()]}
        case list():
            return [split(value, tensors) for value in tree]
        case tuple():
            return {"tuple": split(list(tree), tensors)}
        case None | int() | float() | str():
            return tree
    raise InputError(
        f"A checkpoint cannot hold the {type(tree).__name__} in the algorithm's state_dict. Use "
        "tensors, arrays, numbers and text, in dicts, lists and tuples."
    )


def join(tree: Any, tensors: Mapping[str, Tensor]) -> Any:
    """Undo `split`."""
    match tree:
        case {"tensor": name}:
            return tensors[name]
        case {"array": name}:
            return tensors[name].numpy()
        case {"tuple": values}:
            return tuple(join(values, tensors))
        case {"items": items}:
            return dict(join(items, tensors))
        case dict():
            return {key: join(value, tensors) for key, value in tree.items()}
        case list():
            return [join(value, tensors) for value in tree]
    return tree
