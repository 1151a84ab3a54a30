"""Moves as people type them: `1. a1-b1 2. b2-c2`, after a heading that may name the variant.

Once the moves begin, every word is a move, a number that counts the moves, or a comment.
"""

import itertools
import re
from typing import Any

from doublecross.core.checks import shown
from doublecross.core.errors import InputError
from doublecross.envs.board import make_board
from doublecross.envs.notation import DASHES, column_number, split_moves
from doublecross.envs.records.transcript import MAX_MOVES, Move, Transcript, extent, filled

_MAX_HEADING_ROWS = 1000
_DOT = r"([a-z]{1,2})([0-9]{1,2})"
_NAME = re.compile(rf"\b{_DOT}\s{{0,9}}[{DASHES}]?\s{{0,9}}{_DOT}\b")
# What must not be skipped as a heading, besides a name.
_LIKE_A_MOVE = re.compile(
    rf"""\b{_DOT}[{DASHES}]\w{{0,3}}(?![^\s,)])     # a name with its second dot mistyped
    | (?<![^\s(,.])\w{{1,3}}[{DASHES}]{_DOT}\b     # or its first
    | ^1[.)](?![0-9])                              # the number of the first move
    | ^[\[(]?[0-9]{{1,9}}[.):]?                      # a number,
      (?: [\s,;\])]*+$ | [\s,;]++[0-9]++[.):\]]?(?![^\s,;]) )  # alone or before another
    """,
    re.VERBOSE,
)
_BOARD = re.compile(
    r"\b([0-9]{1,9} ?[x×] ?[0-9]{1,9}(?: ?dots| ?boxes)?|tri[0-9]{1,9}|shape(?:-[0-9]++)++)\b"
)
_RULE = re.compile(
    r"\b(?P<no>(?:no|not|non|without)[ -])?(?:(?P<rule>mis[eè]re|extra[ _-]turn)s?\b"
    r"(?P<false> ?[:=] ?(?:false|no)\b)?|(?P<start>swedish|icelandic) start\b)"
)
_SCORE = re.compile(r"\b([0-9]{1,4}):([0-9]{1,4})$")
_COMMENT = re.compile(r"\{[^{}]*+\}|[!?]")
_BRACKETS = re.compile(r"\(([^()]*+)\)")


def has_names(text: str) -> bool:
    return bool(_NAME.search(text.lower()))


def _parts(text: str) -> tuple[list[str], str]:
    """Return the rows of the heading, and the rest. In a heading, `#1` is no comment."""
    heading: list[str] = []
    for row in itertools.islice(re.finditer(r"(?m)^[^\S\n]*+([^\s#].*)", text), _MAX_HEADING_ROWS):
        plain = _COMMENT.sub(" ", row[1].partition("#")[0]).strip()
        if _NAME.search(plain) or _LIKE_A_MOVE.search(plain):
            return heading, re.sub(r"#.*", "", text[row.start() :])
        heading.append(re.sub(r"#(?![0-9]).*", "", row[1]))
    return heading, ""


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
    if lead := re.match(rf"\s*+{_BOARD.pattern}\s*:?", body):
        rows, body = [*rows, lead[1]], body[lead.end() :]
    heading = " ".join(rows)
    body = _without_brackets(_COMMENT.sub(" ", body)).rstrip()
    score = _SCORE.search(body[-12:])
    moves = _without_numbering(body.removesuffix(score[0]) if score else body)
    if not moves:
        raise InputError("It has no moves. A list of them looks like 1. a1-b1 2. b2-c2.")
    named = re.findall(_DOT, " ".join(move[:20] for move in moves))
    dots = ((int(row) - 1, column_number(column)) for column, row in named)
    return Transcript(
        [Move(move) for move in moves],
        _board(heading),
        usual_board=filled(*extent(dots), len(moves)) or Transcript.usual_board,
        rules=_rules(heading),
        score=(int(score[1]), int(score[2])) if score else None,
    )


def _board(heading: str) -> str | None:
    named = list(dict.fromkeys(_BOARD.findall(heading)))
    for other in named[1:]:
        if make_board(other) is not make_board(named[0]):
            raise InputError(f"Its heading names two boards, {named[0]} and {other}. Leave one.")
    return named[0] if named else None


def _rules(heading: str) -> dict[str, Any]:
    rules: dict[str, Any] = {}
    for said in _RULE.finditer(heading):
        if said["rule"]:
            key = "misere" if said["rule"].startswith("m") else "extra_turn"
            rules[key] = not (said["no"] or said["false"])
        elif not said["no"]:
            rules["start"] = said["start"]
    return rules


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
        if has_names(inside[1]) and all(map(_NAME.fullmatch, split_moves(inside[1]))):
            raise InputError(
                f"{shown(inside[0])} may be a move or a comment. Put a comment in {{braces}}."
            )
    return outside


def _without_numbering(body: str) -> list[str]:
    """Return the moves. Numbers count them if they go 1, 2, 3, before names or down a column."""
    rows = [words for row in body.split("\n", 2 * MAX_MOVES) if (words := split_moves(row))]
    words = list(itertools.islice(itertools.chain(*rows), 2 * MAX_MOVES + 2))
    if not any(map(_NAME.fullmatch, words)):
        counted = all(len(row) > 1 and row[0] == str(k) for k, row in enumerate(rows, 1))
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
        elif all(map(_NAME.fullmatch, moves)):  # otherwise an earlier move is the first mistake
            raise InputError(
                f"Move {len(moves) + 1}, {shown(word)}: Among named lines, a number must count the "
                "moves. Give all the lines by name, or all by number."
            )
    return moves
