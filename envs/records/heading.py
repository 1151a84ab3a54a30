"""The rows above a list or a table of moves. They may name the board and the rules.

What seems to speak of either, and is not understood, is refused. The rest is prose.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from doublecross.core.checks import shown
from doublecross.core.errors import InputError
from doublecross.envs.board import make_board
from doublecross.envs.notation import DASHES, column_number
from doublecross.envs.records.transcript import Move, Transcript, extent, filled

MAX_ROWS = 1000
DOT = r"([a-z]{1,2})([0-9]{1,2})"
NAME = re.compile(rf"\b{DOT}\s{{0,9}}[{DASHES}]?\s{{0,9}}{DOT}\b")
BOARD = re.compile(
    r"\b([0-9]{1,9}(?: ?[x×*] ?|[ -]by[ -])[0-9]{1,9}(?: ?dots| ?boxes)?"
    r"|tri ?[0-9]{1,9}|shape(?>(?:-[0-9]++)+))\b"
)
_RULE = re.compile(
    r"\b(?P<without>(?:no|not|non|without)[ _-](?:(?:the|an?|any) )?)?"
    r"(?:(?P<misere>mis[eèé]re)|extra[ _-]?(?:turn|move)s?)\b"
    r"(?: rules?)?(?P<off>\"? ?(?:[:=?] ?\"?(?:no|0)|[:=?(]? ?\"?(?:is |are )?"
    r"(?:false|off|none|disabled|not))\b)?"
)
_START = re.compile(
    r"\b(?P<without>(?:no|not|non|without)[ _-](?:(?:the|an?) )?)?"
    r"(?:(?:start|opening|variant|rules)\"? ?[:=]? ?\"?(?P<after>swedish|icelandic|empty)"
    r"|(?P<before>swedish|icelandic)(?:[ _-](?:start|opening|variant|rules|board)|(?! [^\W\d])))\b"
)
_NOT_UNDERSTOOD = re.compile(
    r"""\b(?: (?:size|board|grid|rows|columns|cols|width|height)"?\ ?[:=]?\ ?"?[0-9]
    | (?:start|rules|variant)"?\ ?[:=]\ ?"?(?!classic|standard|normal)[a-z]
    | [0-9]{1,2}\ (?:rows|columns|dots)\b
    | (?:one|two|three|four|five|six|seven|eight|nine|ten)[ -]by[ -]
    | (?:bonus|another|free|second)[ _-](?:turn|move|go)\b | (?:move|go|play)s?\ again
    | few(?:er|est)\ boxes | mis[eèé]+r+[ey]\b | triangles?\b )""",
    re.VERBOSE,
)

# What another encoding makes of UTF-8, or leaves of a letter or a sign that it does not have.
_GARBLED = re.compile(
    r"[ãâ][\x80-\xbf€‚ƒ„…†‡ˆ‰š‹œž‘’“”•–—˜™›ÿ]|mis[^\sa-zèé]{1,6}re"  # noqa: RUF001
    rf"|[0-9] ?(?:\?|[^\x00-\x7f\w×{DASHES}]) ?[0-9]"
)


def plain(row: str) -> str:
    """Return a row in lower case with single spaces and composed accents, unless it is garbled."""
    if _GARBLED.search(row := unicodedata.normalize("NFC", row).lower()):
        raise InputError(f"It has {shown(row)}, which is garbled. Mend that, and save it as UTF-8.")
    return " ".join(row.split())


def transcript(heading: Iterable[str], moves: Sequence[str], **stated: Any) -> Transcript:
    """Return these names or numbers as a game under this heading. Both are in lower case."""
    said: dict[str, Any] = {}
    for row in heading:
        for key, value in _statements(plain(row)):
            if said.setdefault(key, value) != value:
                what = "boards" if key == "board" else f"values of {key}"
                raise InputError(f"Its heading names two {what}, {said[key]} and {value}.")
    named = re.findall(DOT, " ".join(move[:20] for move in moves))
    dots = ((int(row) - 1, column_number(column)) for column, row in named)
    usual = filled(*extent(dots), len(moves)) or Transcript.usual_board
    return Transcript([*map(Move, moves)], said.pop("board", None), usual, rules=said, **stated)


def _statements(row: str) -> Iterator[tuple[str, Any]]:
    for name in BOARD.findall(row):
        yield "board", make_board(re.sub(r"\*|[ -]by[ -]", "x", name)).name
    rest = BOARD.sub(",", row)
    for rule in _RULE.finditer(rest):
        yield "misere" if rule["misere"] else "extra_turn", not (rule["without"] or rule["off"])
    rest = _RULE.sub(",", rest)
    for start in _START.finditer(rest):
        if not start["without"]:
            yield "start", start["after"] or start["before"]
    if _NOT_UNDERSTOOD.search(_START.sub(",", rest)):
        raise InputError(
            f"Its heading has {shown(row)}, which may be about the board or the rules. Write those "
            "like 3x3, misere, no extra turn, swedish start. Put a # before any other note."
        )
