"""How `--help` looks."""

from typing import Any

from typer.core import TyperGroup


class PlainFlags(TyperGroup):
    """Typer shows a flag as `--depth <bool>`, as if it took a value. This shows it bare."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        pending: list[Any] = [self]
        while pending:
            command = pending.pop()
            pending += getattr(command, "commands", {}).values()
            for parameter in command.get_params(ctx):
                if getattr(parameter, "is_flag", False):
                    parameter.metavar = ""
        return super().parse_args(ctx, args)
