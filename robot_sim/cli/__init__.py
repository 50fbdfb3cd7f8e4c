"""The `robot-sim` command."""

import signal
import sys
import warnings
from typing import Annotated

import typer

from robot_sim import __version__
from robot_sim.cli import basics, data, evaluation, ros, trials, windows
from robot_sim.cli.help import PlainFlags
from robot_sim.errors import RobotSimError

__all__ = ["main"]

app = typer.Typer(
    cls=PlainFlags,
    help="Simulate Stretch, or any robot, in MuJoCo, fast and without a GPU.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _command in (
    basics.demo,
    basics.run,
    windows.teleop,
    windows.cameras,
    basics.serve,
    data.collect,
    data.replay,
    data.inspect,
    data.upgrade,
    basics.export,
    basics.doctor,
):
    app.command()(_command)
app.command(context_settings=ros.TAKES_ROS_ARGS)(ros.ros2)
app.command("eval")(evaluation.evaluate)
app.add_typer(trials.app, name="trials")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(f"robot-sim {__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, help="Print the version and exit."),
    ] = False,
) -> None:
    # A warning is for the user, who has no use for the file and line that it comes from.
    context.with_resource(warnings.catch_warnings())
    warnings.showwarning = lambda message, *_: typer.echo(f"Warning: {message}", err=True)


def main() -> None:
    # Being told to end should run the same clean-up as Ctrl-C does.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="robot-sim")
    except RobotSimError as error:
        sys.exit(f"robot-sim: {error}")
