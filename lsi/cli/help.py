"""Commands whose help shows no Python types. Typer would print `<bool>` and `<list[str]>`."""

from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption


class Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _unlabel_flags(self.get_params(ctx))
        # No setting hides an argument's type, so arguments move from their panel into the text.
        lines = []
        for argument in self.params:
            if isinstance(argument, TyperArgument) and not argument.hidden:
                argument.hidden = True
                lines += [f"{argument.metavar}: {argument.help}"] if argument.help else []
        first, *rest = (self.help or "").split("\n\n")
        self.help = "\n\n".join([first, *lines, *rest])
        super().format_help(ctx, formatter)


class Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _unlabel_flags(self.get_params(ctx))
        super().format_help(ctx, formatter)


def _unlabel_flags(parameters: list[Any]) -> None:
    """This reaches the flags that Typer adds itself, too, such as `--help`."""
    for option in parameters:
        if isinstance(option, TyperOption) and option.is_flag:
            option.metavar = ""
