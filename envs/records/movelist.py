"""Moves as people type them: `1. a1-b1 2. b2-c2`, after a heading that may name the variant.

Once the moves begin, every word is a move, a number that counts the moves, or a comment.
"""

import itertools
import re

from doublecross.core.checks import shown
from doublecross.core.errors import InputError
from doublecross.envs.notation import DASHES, split_moves
from doublecross.envs.records import heading
from doublecross.envs.records.heading import BOARD, DOT, NAME
from doublecross.envs.records.transcript import MAX_MOVES, Transcript

# What must not be skipped as a heading, besides a name.
_LIKE_A_MOVE = re.compile(
    rf"""\b{DOT}[{DASHES}]\w{{0,3}}(?![^\s,)])     # a name with its second dot mistyped
    | (?<![^\s(,.])\w{{1,3}}[{DASHES}]{DOT}\b     # or its first
    | \b{DOT}(?:[^\w\s]\W{{0,3}}|\s\W{{1,3}}|_|\ to\ )[a-z][0-9]{{1,2}}\b  # or what joins them
    | ^(?:[a-z][0-9]\S{{0,4}}|[0-9]{{1,3}}[a-z])$    # a word that is nearly a name or a number
    | ^1[.)](?![0-9])                              # the number of the first move
    | ^[\[(]?[0-9]{{1,9}}[.):]?                      # a number,
      (?: [\s,;\])]*+$ | [\s,;]++[0-9]++[.):\]]?(?![^\s,;]) )  # alone or before another
    """,
    re.VERBOSE,
)
_SCORE = re.compile(r"\b([0-9]{1,4}):([0-9]{1,4})$")
_COMMENT = re.compile(r"\{[^{}]*+\}|[!?]")
_BRACKETS = re.compile(r"\(([^()]*+)\)")


def has_names(text: str) -> bool:
    return bool(NAME.search(text.lower()))


def _parts(text: str) -> tuple[list[str], str]:
    """Return the rows of the heading, and the rest. In a heading, `#1` is no comment."""
    above: list[str] = []
    for row in itertools.islice(re.finditer(r"(?m)^[^\S\n]*+([^\s#].*)", text), heading.MAX_ROWS):
        plain = _COMMENT.sub(" ", row[1].partition("#")[0]).strip()
        if NAME.search(plain) or _LIKE_A_MOVE.search(plain):
            return above, re.sub(r"#.*", "", text[row.start() :])
        above.append(re.sub(r"#(?![0-9]).*", "", row[1]))
    return above, ""


def _plain(text: str) -> str:
    """In lower case, with one kind of newline, and with no comment in braces across rows."""
    text = text.lower().replace("\r", "\n")
    return (
        re.sub(r"#[^\n]*+|(\{[^{}]*+\})", lambda x: " " if x[1] else x[0], text)
        if "{" in text
        else text
    )


def matches(text: str) -> bool:
    return bool(_parts(_plain(text))[1])


def read(text: str) -> Transcript:
    rows, body = _parts(_plain(text))
    if lead := re.match(rf"\s*+{BOARD.pattern}\s*:?", body):
        rows, body = [*rows, lead[1]], body[lead.end() :]
    body = _without_brackets(_COMMENT.sub(" ", body)).rstrip()
    score = _SCORE.search(body[-12:])
    moves = _without_numbering(body.removesuffix(score[0]) if score else body)
    return heading.transcript(rows, moves, score=(int(score[1]), int(score[2])) if score else None)


def _without_brackets(body: str) -> str:
    """Round brackets hold the moves if no move is outside them, and otherwise comments."""
    outside = _BRACKETS.sub(" ", body)
    if outside == body:
        return body
    if all(map(str.isdigit, split_moves(_SCORE.sub("", outside.rstrip())))) and (
        has_names(body) or not split_moves(outside)
    ):
        return _BRACKETS.sub(r" \1 ", body)
    for inside in _BRACKETS.finditer(body):
        if has_names(inside[1]) and all(map(NAME.fullmatch, split_moves(inside[1]))):
            raise InputError(
                f"{shown(inside[0])} may be a move or a comment. Put a comment in {{braces}}."
            )
    return outside


def _without_numbering(body: str) -> list[str]:
    """Return the moves. Numbers count them if they go 1, 2, 3, before names or down a column."""
    rows = [words for row in body.split("\n", 2 * MAX_MOVES) if (words := split_moves(row))]
    words = list(itertools.islice(itertools.chain(*rows), 2 * MAX_MOVES + 2))
    if not any(map(NAME.fullmatch, words)):
        first = int(words[:1] != ["0"])
        counted = all(len(row) > 1 and row[0] == str(k) for k, row in enumerate(rows, first))
        return [word for row in rows for word in row[1:]] if counted and len(rows) > 1 else words

    moves: list[str] = []
    first = 0 if words[0] == "0" else 1
    numbers = 0
    for word, following in zip(words, [*words[1:], "0"], strict=True):
        counts = word in (str(first + numbers), str(first + len(moves)))
        if not word.isdigit():
            moves.append(word)
        elif counts and words[0].isdigit() and not following.isdigit():
            numbers += 1
        elif all(map(NAME.fullmatch, moves)):  # otherwise an earlier move is the first mistake
            raise InputError(
                f"Move {len(moves) + 1}, {shown(word)}: Among named lines, a number must count the "
                "moves. Give all the lines by name, or all by number."
            )
    return moves
