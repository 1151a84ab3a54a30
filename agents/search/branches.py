"""The search's statistics, and the kernels that walk down them and back up.

Lines that lead to one position share its node, so this is a graph. Visits therefore belong to the
lines, and a node's value is worked out afresh from its children's. Values are in seat 0's terms, so
an extra turn needs no special case.
"""

from typing import NamedTuple

import numpy as np

from doublecross.core.jit import inline, kernel, lean
from doublecross.core.types import Array

ANY_LINE = -1  # in place of a first line: the search picks it
UNPROVEN = 2  # in place of a result of -1, 0 or 1
NEW = -1  # in place of a child
_PENDING = -2
_EXPLORATION = 1.5
_UNTRIED_PENALTY = 0.2  # a line not yet tried is taken to be this much worse than its position


class Branches(NamedTuple):
    """K positions, each with a choice to make."""

    sign: Array  # [K] 1 if seat 0 is to move, else -1
    guess: Array  # [K] the evaluator's value
    value: Array  # [K] the result if it is proven, else the mean of the guess and of all visits
    proven: Array  # [K]
    prior: Array  # [K, L] 0 for the lines that pruning leaves out
    child: Array  # [K, L]
    visits: Array  # [K, L]
    waiting: Array  # [K, L] visits under way, which count as losses so that the next go elsewhere


class Paths(NamedTuple):
    """The ways that R visits went, each of up to D lines."""

    nodes: Array  # [R, D]
    lines: Array  # [R, D]
    lengths: Array  # [R] 0 for a visit that found nowhere to go
    is_new: Array  # [R] whether its last line has no child yet


def new_branches(count: int, line_count: int) -> Branches:
    return Branches(
        sign=np.zeros(count, np.int8),
        guess=np.zeros(count),
        value=np.zeros(count),
        proven=np.full(count, UNPROVEN, np.int8),
        prior=np.zeros((count, line_count), np.float32),
        child=np.zeros((count, line_count), np.int32),
        visits=np.zeros((count, line_count), np.int32),
        waiting=np.zeros((count, line_count), np.int16),
    )


@inline
def _is_lost(branches: Branches, node: int, child: int) -> bool:
    return bool(child >= 0 and branches.proven[child] == -branches.sign[node])


@lean
def _most_promising(branches: Branches, node: int) -> int:
    sign = branches.sign[node]
    visits = 1
    for line in range(branches.prior.shape[1]):
        visits += branches.visits[node, line] + branches.waiting[node, line]
    urge = _EXPLORATION * np.sqrt(visits)
    best = -np.inf
    choice = ANY_LINE
    for line, prior in enumerate(branches.prior[node]):
        child = branches.child[node, line]
        if not prior or child == _PENDING or _is_lost(branches, node, child):
            continue
        done, waiting = branches.visits[node, line], branches.waiting[node, line]
        value = sign * branches.value[node] - _UNTRIED_PENALTY
        if done:
            value = (sign * branches.value[child] * done - waiting) / (done + waiting)
        value += urge * prior / (1 + done + waiting)
        if value > best:
            best = value
            choice = line
    return choice


@kernel
def descend(branches: Branches, roots: Array, first_lines: Array) -> Paths:
    """Walk from each root to a line that is new, or that leads to a proven position."""
    count = len(roots)
    room = count, branches.prior.shape[1]
    nodes, lines = np.empty(room, np.int32), np.empty(room, np.int32)
    paths = Paths(nodes, lines, np.zeros(count, np.int64), np.zeros(count, np.bool_))
    for visit, node in enumerate(roots):
        line = first_lines[visit]
        length = 0
        while node >= 0 and (line != ANY_LINE or branches.proven[node] == UNPROVEN):
            line = _most_promising(branches, node) if line == ANY_LINE else line
            if line == ANY_LINE:
                break
            nodes[visit, length], lines[visit, length] = node, line
            length += 1
            node = branches.child[node, line]
            line = ANY_LINE
        if node == _PENDING:
            continue
        paths.lengths[visit] = length
        for step in range(length):
            branches.waiting[nodes[visit, step], lines[visit, step]] += 1
        if node == NEW:
            paths.is_new[visit] = True
            branches.child[nodes[visit, length - 1], lines[visit, length - 1]] = _PENDING
        elif branches.proven[node] == UNPROVEN:  # its lines are pending, or proven by other paths
            _update(branches, node)
    return paths


@lean
def _update(branches: Branches, node: int) -> None:
    """Settle a node if one of its lines is proven to win, or all are proven. Else average them."""
    if branches.proven[node] != UNPROVEN:
        return
    sign = branches.sign[node]
    best = -1
    complete = True
    total = branches.guess[node]
    visits = 1
    for line, child in enumerate(branches.child[node]):
        if child >= 0 and branches.proven[child] != UNPROVEN:
            best = max(best, sign * branches.proven[child])
        elif branches.prior[node, line]:
            complete = False
        if child >= 0 and not _is_lost(branches, node, child):  # the mover would avoid it
            total += branches.value[child] * branches.visits[node, line]
            visits += branches.visits[node, line]
    branches.value[node] = total / visits
    if complete or best == 1:
        branches.value[node] = branches.proven[node] = sign * best


@kernel
def back_up(branches: Branches, paths: Paths) -> None:
    """Count the visits, whose last lines must all have children by now."""
    for visit, length in enumerate(paths.lengths):
        for step in range(length - 1, -1, -1):
            node, line = paths.nodes[visit, step], paths.lines[visit, step]
            branches.waiting[node, line] -= 1
            branches.visits[node, line] += 1
            _update(branches, node)
