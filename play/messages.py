"""What a page may ask of the server. Anything else is refused."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from doublecross.core.errors import InputError

MAX_CHARACTERS = 1000
Short = Annotated[str, Field(max_length=64)]


class _Message(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Named(_Message):
    name: Annotated[str, Field(max_length=24)] = ""

    def shown_name(self, default: str) -> str:
        return "".join(filter(str.isprintable, self.name)).strip() or default


class Solo(Named):
    type: Literal["solo"]
    opponent: Annotated[str, Field(max_length=500)]
    board: Short = "4x4"
    misere: bool = False
    extra_turn: bool = True
    start: Short = "empty"


class Meet(Named):
    type: Literal["create", "find"]


class Join(Named):
    type: Literal["join"]
    code: Short
    token: Short = ""  # of a seat to come back to
    take_over: bool = False  # even if that seat still looks connected


class Move(_Message):
    type: Literal["move"]
    line: int | Short


class Request(_Message):
    type: Literal["rematch", "leave", "record", "hint", "review"]


Message = Solo | Meet | Join | Move | Request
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
