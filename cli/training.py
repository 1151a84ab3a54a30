"""The commands `train`, `watch`, `plot` and `export`. Each imports torch only when it runs."""

import time
from pathlib import Path
from typing import Annotated

import typer

from doublecross.cli import common
from doublecross.cli.common import Resume, err, print_table, say
from doublecross.core.errors import InputError
from doublecross.core.interrupts import Terminated
from doublecross.core.lock import claiming
from doublecross.core.ranks import join_ranks
from doublecross.core.shell import join_command

RUNS = Path("runs")


def train(
    config: Annotated[
        str, typer.Argument(help="A YAML file, a run, a tier, or a shipped name such as quick.")
    ],
    overrides: Annotated[
        list[str] | None, typer.Argument(help="Config keys to change, like ppo.clip=0.1.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The run's folder. Default: runs/CONFIG.")
    ] = None,
    resume: Resume = False,
    force: Annotated[
        bool, typer.Option("--force", help="Resume although the code, data or settings differ.")
    ] = False,
    network: common.Network = None,
    algorithm: common.Algorithm = None,
) -> None:
    """Train a network by self-play."""
    from doublecross.agents.network.weights import latest_header
    from doublecross.train import Status
    from doublecross.train import train as run
    from doublecross.train.run.health import HEALTHY

    flag = ("--network", network) if network else ()
    options = common.given(resume=resume, force=force, network=network, algorithm=algorithm)
    began = False

    def note(status: Status) -> None:
        nonlocal began
        began = True
        show(status.describe(), status.progress, 1)

    with join_ranks() as ranks:
        source, out = ranks.from_leader(lambda: _places(Path(config), out, resume))
        try:
            with common.showing() as show:
                status = run(source, out, overrides or (), on_progress=note, **options)
        except (KeyboardInterrupt, Terminated):
            if began:
                own = ("--algorithm", algorithm) if algorithm else ()
                again = join_command("doublecross", "train", out, "--resume", *flag, *own)
                say(f"Stopped. Continue with: {again}", err)
            raise
        card = ranks.from_leader(lambda: latest_header(out).card) or {}
    score = "" if status.score is None else f" Score against {status.opponent}: {status.score:.2f}."
    say(f"Trained for {status.steps:,} steps in {status.seconds:.0f} s, in {out}.{score}")
    say(status.health)
    if held_out := card.get("trained_against"):
        say(f"It trained against {', '.join(held_out)}, so its scores there are no fair test.")
    if status.health.startswith(HEALTHY):
        say("Next: " + join_command("doublecross", "export", out, "--out", out / "tiers", *flag))


def _places(source: Path, out: Path | None, resume: bool) -> tuple[Path, Path]:
    """Return the config to read and the folder to train in. A run's folder stands for both."""
    if (source / "config.yaml").is_file():
        source /= "config.yaml"
    run = source.parents[1] if source.parent.name == "checkpoints" else source.parent
    stored = source.name == "config.yaml" or run != source.parent
    own = resume and stored and ((run / "run.json").exists() or (run / "checkpoints").is_dir())
    return source, out or (run if own else RUNS / source.stem)


def watch(
    folder: Annotated[Path, typer.Argument(help="A run, or a folder of runs.")] = RUNS,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="The port. Default: the first free one from 6006."),
    ] = None,
) -> None:
    """Serve the training curves with TensorBoard, on this machine only."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}. Start a run with: doublecross train quick")
    from tensorboard import program

    board = program.TensorBoard()
    board.configure(logdir=str(folder), host="127.0.0.1", port=port, load_fast="false")
    try:
        address = board.launch()
    except program.TensorBoardServerException as error:
        raise InputError(f"{error.msg}. Choose another port with --port.") from None
    say(f"Curves of {folder} are at {address} (Ctrl-C to stop)")
    while True:
        time.sleep(3600)


def plot(
    runs: Annotated[list[Path], typer.Argument(help="Folders with TensorBoard's events.")],
    out: Annotated[Path, typer.Option(help="A .png, .pdf or .svg file.")] = Path("curves.png"),
    tag: Annotated[list[str] | None, typer.Option(help="A curve to draw; repeat for more.")] = None,
    minutes: Annotated[
        bool, typer.Option("--minutes", help="Plot against time instead of steps.")
    ] = False,
    decisions: Annotated[
        bool, typer.Option("--decisions", help="Plot against the learner's own decisions.")
    ] = False,
    label: Annotated[
        list[str] | None, typer.Option(help="A name for the legend; give one for each folder.")
    ] = None,
    smooth: Annotated[float, typer.Option(help="TensorBoard's smoothing, from 0 up to 1.")] = 0,
    log_x: Annotated[bool, typer.Option("--log-x", help="Use a logarithmic axis.")] = False,
    force: common.Force = False,
) -> None:
    """Draw the curves of several runs or seeds into one picture."""
    if minutes and decisions:
        raise InputError("A plot has one axis. Give --minutes or --decisions.")
    axis = "minutes" if minutes else "decisions" if decisions else "steps"
    with claiming([out], force):
        from doublecross.train.run.plot import TAGS
        from doublecross.train.run.plot import plot as draw

        draw(runs, out, tag or TAGS, axis, labels=label or (), smooth=smooth, log_x=log_x)
    say(f"Wrote {out}")


def export(
    run: Annotated[Path, typer.Argument(help="A run's folder, or hard for the shipped tiers.")],
    out: Annotated[Path, typer.Option(help="The folder for the tiers.")],
    games: Annotated[
        int | None,
        typer.Option(help="Games behind each figure on a card. Default: 1000, fewer beyond 5x5."),
    ] = None,
    seed: common.Seed = 0,
    onnx: Annotated[bool, typer.Option(help="Write an ONNX file beside each tier.")] = True,
    web: Annotated[
        bool, typer.Option("--web", help="Also write the JavaScript module and a page.")
    ] = False,
    share: Annotated[
        bool, typer.Option("--share", help="Store each network once. The files must stay together.")
    ] = False,
    variety: Annotated[
        float | None, typer.Option(help="The temperature of a run's openings. Default: 2.25.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace what an export wrote.")] = False,
    board: Annotated[
        str | None, typer.Option(help="The board whose shipped tiers to write. Default: 5x5.")
    ] = None,
    misere: common.Misere = None,
    extra_turn: common.ExtraTurn = None,
    network: common.Network = None,
) -> None:
    """Write easy, medium, hard and ten levels: from a run's checkpoints, or those that we ship."""
    from doublecross.train import export as write
    from doublecross.train.tiers.write import is_shipped

    options = common.given(board=board, misere=misere, extra_turn=extra_turn, variety=variety)
    options |= {"onnx": onnx, "web": web, "share": share, "network": network}
    if not is_shipped(run):
        say(f"Measuring the checkpoints of {run}.", err)
    with common.showing() as show:
        options |= {"games": games, "seed": seed, "force": force}
        result = write(run, out, on_progress=lambda stage: show(stage, 0, None), **options)
    rows = []
    for tier, header in (result.tiers | result.levels).items():
        card = header.card or {}
        scores = [f"{card['scores'][bot][0]:.2f}" for bot in ("greedy", "doublecross")]
        habits = (card[key] for key in ("misses_box", "needless_third_side", "double_deals"))
        rates = ["-" if rate is None else f"{rate:.0%}" for rate in habits]
        rows.append([tier, f"{header.steps:,}", f"{card['elo'][0]:z.0f}", *scores, *rates])
    columns = [
        "steps",
        f"Elo above\n{card.get('elo_zero', 'random')}",
        "against\ngreedy",
        "against\ndoublecross",
    ]
    print_table(
        ["tier"], [*columns, "misses\na box", "needless\nthird side", "double-\ndeals"], rows
    )
    if result.shortfalls:
        say("This run cannot supply three distinct tiers. These are its best; train for longer.")
        for shortfall in result.shortfalls:
            say(f"  {shortfall}")
    if result.level_shortfalls:
        say("This network cannot give ten levels that rise.")
        for shortfall in result.level_shortfalls:
            say(f"  {shortfall}")
    say(f"Wrote the tiers to {out}")
    if result.kept:
        say(f"It has your own {', '.join(result.kept)}, so our page and package are left out.")
    if web and not share:
        say("Each file has its own copy of the network. For a site with one copy, add --share.")
    if web and not result.kept:
        say(f"To play them, serve that folder: python -m http.server --directory {out}")
