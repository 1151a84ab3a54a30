"""The command `play`."""

from pathlib import Path
from typing import Annotated

import typer

from doublecross.cli.common import Networks, say


def play(
    players: Annotated[
        list[str] | None, typer.Argument(help="Runs or tiers of your own, to offer as opponents.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="The port. Default: 8765.")
    ] = None,
    host: Annotated[
        str, typer.Option(help="0.0.0.0 lets others on your network in.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A host name by which others reach the server.")
    ] = None,
    results: Annotated[Path | None, typer.Option(help="The file for your results.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the game in a browser.")] = True,
    network: Networks = None,
) -> None:
    """Play in the browser, against the computer or other people."""
    from doublecross.play import serve

    def announce(address: str) -> None:
        say(f"The game is at {address} (Ctrl-C to stop)")
        if browser:
            typer.launch(address)

    serve(host, port, players or [], allow_host or [], results, announce, network or [])
