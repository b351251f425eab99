"""Flags and `--config`, built from the classes that declare the options."""

import dataclasses
import tomllib
from collections.abc import Callable, Collection
from functools import wraps
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import click

from transforms.errors import UsageError
from transforms.options import Options, flag, suggestion


def flags(
    *groups: type[Options], omit: Collection[str] = ()
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Give a command a flag for each option of `groups`, and `--config`.

    The command's `options` argument holds the ones that were given, to be checked by
    `Group.among(options)`. A flag wins over the file.
    """
    declared = [
        (field, get_type_hints(group)[field.name])
        for group in groups
        for field in dataclasses.fields(group)
        if field.name not in omit
    ]
    fields = {field.name: _flag(field, annotation) for field, annotation in declared}

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def command(config: dict[str, Any], **arguments: Any) -> Any:
            options = {name: config[name] for name in fields if name in config}
            for name in fields:
                if (value := arguments.pop(name)) not in (None, ()):
                    options[name] = value
            return function(options=options, **arguments)

        def read(ctx: click.Context, _: click.Parameter, path: str | None) -> dict[str, Any]:
            config = {} if path is None else _read_config(ctx, path)
            # Click would round a 2.5 to fit an integer flag, so options go to their own checks.
            ctx.default_map = {name: config[name] for name in config.keys() - fields.keys()}
            return config

        command = click.option(
            "--config",
            metavar="FILE",
            is_eager=True,
            callback=read,
            help="A TOML file that holds any of these options.",
        )(command)
        for add_flag in reversed(fields.values()):
            command = add_flag(command)
        return command

    return decorate


def _flag(field: dataclasses.Field[Any], annotation: Any) -> Callable[..., Any]:
    name, text, default = flag(field.name), field.metadata["help"], field.default
    if annotation is bool:
        names = f"{name}/{flag('no_' + field.name)}" if default else name
        return click.option(names, field.name, is_flag=True, default=None, help=text)
    repeats = get_origin(annotation) is tuple
    if default not in (None, ()):
        text += f" Default: {','.join(default) if isinstance(default, tuple) else default}."
    kind = next((k for k in (int, float) if k in (annotation, *get_args(annotation))), str)
    metavar = field.metadata["metavar"] or {int: "N", float: "F", str: "TEXT"}[kind]
    return click.option(name, field.name, type=kind, multiple=repeats, metavar=metavar, help=text)


def _read_config(ctx: click.Context, path: str) -> dict[str, Any]:
    try:
        table = tomllib.loads(Path(path).expanduser().read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.\nCheck --config.") from None
    except ValueError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None
    config = {name.replace("-", "_"): value for name, value in table.items()}
    # `output` is the job's OUT for every command, never the target of another command's -o.
    if "output" in config:
        config["out"] = config.pop("output")
    if isinstance(config.get("inputs"), str):
        config["inputs"] = [config["inputs"]]
    known = _parameter_names(ctx)
    for name in sorted(config.keys() - known):
        hint = suggestion(name, known) or f"See `{ctx.command_path} --help`."
        raise UsageError(f"{path}: there is no option {name!r}. {hint}")
    return config


def _parameter_names(ctx: click.Context) -> set[str]:
    """Those of all commands, since one file serves them all."""
    root = ctx.find_root().command
    assert isinstance(root, click.Group)
    commands = (root.get_command(ctx, name) for name in root.list_commands(ctx))
    return {str(each.name) for command in commands if command for each in command.params}
