"""The options for results, and for lists of numbers."""

import re
from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ngramkit.cli.output import FORMATS
from ngramkit.errors import InputError

Command = Callable[..., None]


def choice(*choices: str) -> dict[str, Any]:
    return {"type": click.Choice(choices, case_sensitive=False)}


def switch(flags: str, use: str) -> tuple[str, dict[str, Any]]:
    return flags, {"help": use, "default": None, "is_flag": True}


def valued(flag: str, metavar: str | None, use: str, **more: Any) -> tuple[str, dict[str, Any]]:
    return flag, {"metavar": metavar, "help": use, **more}


def writes_file(description: str, *, required: bool = False) -> Callable[[Command], Command]:
    path = click.Path(dir_okay=False, readable=False)
    return click.option("-o", "--output", type=path, required=required, help=description)


def writes_table(command: Command) -> Command:
    formats = click.Choice(FORMATS, case_sensitive=False)
    command = writes_file("Write to this file, in the format of its extension.")(command)
    return click.option("--format", "format_", type=formats, help="Default: a table.")(command)


def keeps_columns(command: Command) -> Command:
    use = "Copy this column of a table, such as an id, to the result. Can be repeated."
    return click.option("--keep", multiple=True, metavar="COLUMN", help=use)(command)


def reads_numbers(command: Command) -> Command:
    use = ". or , if the numbers do not show which."
    return click.option("--decimal", metavar="MARK", help=use)(command)


def uses_threads(command: Command) -> Command:
    kind = click.IntRange(min=1)
    return click.option("--threads", type=kind, metavar="N", help="Default: all usable cores.")(
        command
    )


def uses_resources(command: Command) -> Command:
    """The command gets the arguments `memory`, `temp_dir` and `engine`, as one: `resources`."""

    @wraps(command)
    def with_resources(
        memory: str | None, temp_dir: str | None, ray: str | None, **options: Any
    ) -> None:
        from ngramkit.resources.cluster import connected

        resources = {"memory": memory, "temp_dir": temp_dir, "engine": ray and "ray"}
        with connected(ray) if ray else nullcontext():
            command(resources=resources, **options)

    on_ray = "Run on the Ray cluster there, or without an address on a Ray that it starts."
    budget = "A budget such as 2G, past which the work goes to disk. Default: half of what is free."
    folder = "For that work. With --ray, all nodes must share it."
    options = (
        click.option("--ray", is_flag=False, flag_value="local", metavar="[ADDRESS]", help=on_ray),
        click.option("--temp-dir", metavar="FOLDER", help=folder),
        click.option("--memory", metavar="SIZE", help=budget),
    )
    decorated: Command = with_resources
    for option in options:
        decorated = option(decorated)
    return decorated


def check_output(output: str | None, *inputs: str) -> None:
    """Fail before the work, and never write over what is being read."""
    if output is None or output == "-":
        return
    if not Path(output).parent.is_dir():
        raise InputError(f"cannot write {output}: its folder does not exist; create it first")
    existing = [path for path in map(Path, inputs) if path.is_file()]
    if Path(output).is_file() and any(path.samefile(output) for path in existing):
        raise InputError(f"{output} is also an input; choose another name for the output")


def numbers(pattern: str, example: str) -> Callable[[Any, Any, str], tuple[int, ...]]:
    """An option's callback, for whole numbers with something between them."""

    def parse(_context: Any, _option: Any, value: str) -> tuple[int, ...]:
        if not re.fullmatch(pattern, value.strip()):
            raise click.BadParameter(f"{value!r} is not of the form {example}.")
        return tuple(map(int, re.findall(r"\d+", value)))

    return parse


def orders_option(flag: str, default: str | None, use: str) -> Callable[[Command], Command]:
    """An order or a range of them, which the command gets as a pair."""
    parse = numbers(r"\d{1,9}(-\d{1,9})?", "2 or 1-3")

    def as_pair(context: Any, option: Any, value: str | None) -> tuple[int, int] | None:
        bounds = parse(context, option, value) if value is not None else ()
        return (bounds[0], bounds[-1]) if bounds else None

    return click.option(flag, callback=as_pair, default=default, metavar="N[-M]", help=use)


def fractions(_context: Any, _option: Any, value: str | None) -> list[float] | None:
    """An option's callback, for numbers with commas between them."""
    try:
        return None if value is None else [float(part) for part in value.replace(",", " ").split()]
    except ValueError:
        raise click.BadParameter(f"{value!r} is not of the form 0.8,0.2.") from None
