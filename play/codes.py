"""Rooms' codes. The last letter checks the others, so that a typo can be told from a lost room."""

import re
import secrets

_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # a prime number of them, and none like another
_LENGTH = 6


def new_code() -> str:
    return _completed("".join(secrets.choice(_LETTERS) for _ in range(_LENGTH - 1)))


def typed_code(text: str) -> str:
    """Without the spaces and the punctuation that a message puts round a code."""
    return re.sub(r"[\W_]", "", text).upper()


def is_code(text: str) -> bool:
    """False for any code with one wrong letter, or with two neighbours exchanged."""
    return len(text) == _LENGTH and set(text) <= set(_LETTERS) and _completed(text[:-1]) == text


def _completed(start: str) -> str:
    total = sum(place * _LETTERS.index(letter) for place, letter in enumerate(start, 1))
    return start + _LETTERS[total % len(_LETTERS)]
