"""What a page may ask of the server. Anything else is refused."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from doublecross.core.errors import InputError
from doublecross.envs.board import Board, make_board

MAX_CHARACTERS = 1000
MAX_SIDE = 12  # a page has no room for more
Short = Annotated[str, Field(max_length=64)]
Opponent = Annotated[str, Field(max_length=500)]


class _Message(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Named(_Message):
    name: Annotated[str, Field(max_length=24)] = ""

    def shown_name(self, default: str) -> str:
        return "".join(filter(str.isprintable, self.name)).strip() or default


class OnBoard(_Message):
    board: Annotated[str, Field(max_length=200)] = "4x4"  # a shape has a long name
    misere: bool = False
    extra_turn: bool = True
    start: Short = "empty"

    @property
    def variant(self) -> Board:
        rules: Any = self.model_dump(include={"misere", "extra_turn", "start"})
        return check_size(make_board(self.board, **rules))


def check_size(board: Board) -> Board:
    if max(board.rows, board.columns) > MAX_SIDE:
        raise InputError(f"In the browser, a board has at most {MAX_SIDE} boxes a side.")
    return board


class Hello(_Message):
    """A page's first message. It says who is there, by a secret that their browser keeps."""

    type: Literal["hello"]
    person: Annotated[str, Field(min_length=16, max_length=64)]


class Solo(Named, OnBoard):
    type: Literal["solo"]
    opponent: Opponent


class Watch(OnBoard):
    type: Literal["watch"]
    players: tuple[Opponent, Opponent]


class Create(Named, OnBoard):
    type: Literal["create"]


class Find(Named):
    type: Literal["find"]


class Rename(Named):
    type: Literal["rename"]


class Join(Named):
    type: Literal["join"]
    code: Short
    ask_name: bool = False  # start no clock until a new guest has sent `rename`, or has moved
    reviewing: bool = False  # a page that shows a review takes no seat from another of its person's


class Move(_Message):
    type: Literal["move"]
    line: int | Short


class Request(_Message):
    type: Literal["rematch", "record", "hint", "review", "undo", "pause"]
    round: int | None = None  # if it is given, the request is ignored in any other round


class Remove(_Message):
    """Gives up a seat in a room. The answer is `removed`, even if there was none to give up."""

    type: Literal["remove"]
    code: Short


class Signal(_Message):
    """What needs no room. `leave` gives up a seat, and `menu` goes away but keeps it.

    After `games`, the list is sent again whenever it changes, until the page takes a seat.
    """

    type: Literal["leave", "menu", "games", "beat"]


Message = Hello | Solo | Watch | Create | Find | Join | Rename | Move | Request | Remove | Signal
_PARSER: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


def parse(text: str | None) -> Message:
    if text is None or len(text) > MAX_CHARACTERS:
        raise InputError(f"A message is JSON text of at most {MAX_CHARACTERS} characters.")
    try:
        return _PARSER.validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        where = "".join(f"{part}: " for part in problem["loc"][1:2])
        raise InputError(f"Malformed message: {where}{problem['msg']}.") from None
