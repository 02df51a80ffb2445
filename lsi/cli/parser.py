"""A command whose arguments are words, which may start with a dash."""

from typing import Any

from lsi.cli.help import Command
from lsi.errors import UsageError


class WordsCommand(Command):
    """Takes `-nginx` and `-xzf` for words. The usual parser would see `-n ginx` and three flags."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args == ["-h"]:
            args = ["--help"]
        takes_value = {
            name: not getattr(option, "is_flag", False)
            for option in self.get_params(ctx)
            for name in (*option.opts, *option.secondary_opts)
            if name.startswith("-")
        }
        options, words, rest = list[str](), list[str](), iter(args)
        for argument in rest:
            name, equals, _ = argument.partition("=")
            if argument == "--":
                words += rest
            elif argument in takes_value:
                options.append(argument)
                if takes_value[argument]:
                    if (value := next(rest, None)) is None:
                        raise UsageError(f"{argument} needs a value. Give one after it.")
                    options.append(value)
            elif (equals and name[:2] == "--" and name in takes_value) or _is_count(argument):
                options.append(argument)
            elif argument.startswith("--") and " " not in argument:
                raise UsageError(f"No option is called {name}. To search for it, put -- before it.")
            else:
                words.append(argument)
        return super().parse_args(ctx, [*options, "--", *words])


def _is_count(argument: str) -> bool:
    return argument.startswith("-n") and argument[2:].isdigit()
