"""The `nomint` command."""

import gc
import io
import os
import pkgutil
import sys
import textwrap
from importlib import import_module
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, execute_from_command_line

# These use Django's database and settings. Nomint's other commands work on files alone, so they
# start sooner and leave no data folder behind.
SITE_COMMANDS = ("serve", "worker", "backup", "restore", "reset_link")


def own_commands() -> list[str]:
    folder = Path(__file__).parent / "management" / "commands"
    return [module.name for module in pkgutil.iter_modules([str(folder)])]


def load(name: str) -> BaseCommand:
    return import_module(f"nomint_site.management.commands.{name}").Command()


def summary(name: str) -> str:
    sentence = load(name).help.split(". ")[0].rstrip(".")
    return textwrap.fill(sentence, 88, initial_indent=f"  {name:<19}", subsequent_indent=" " * 21)


def overview() -> str:
    return "\n".join(
        [
            "Nomint: a workbench for research on nominalizations.",
            "\nRun the site:",
            *map(summary, SITE_COMMANDS),
            "\nWork on files, with no set-up:",
            *(summary(name) for name in own_commands() if name not in SITE_COMMANDS),
            "\n`nomint COMMAND --help` explains one. Django's own commands work too.",
        ]
    )


def main() -> None:
    # Results are UTF-8 whatever the locale, like the files that Nomint writes.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    try:
        run(sys.argv[1:] or ["help"])
    except KeyboardInterrupt:
        sys.exit(130)


def run(arguments: list[str]) -> None:
    if arguments[0] in ("help", "--help", "-h") and len(arguments) == 1:
        print(overview())
    elif arguments[0] in ("version", "--version"):
        print("Nomint", import_module("importlib.metadata").version("nomint"))
    elif arguments[0] in own_commands() and arguments[0] not in SITE_COMMANDS:
        os.environ.pop("DJANGO_SETTINGS_MODULE", None)
        load(arguments[0]).run_from_argv(["nomint", *arguments])
        # Or else Python would search all the tables for cycles, several times, before it exits.
        gc.freeze()
    else:
        run_with_site(arguments)


def run_with_site(arguments: list[str]) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "nomint_site.settings"
    try:
        # Django would hide a bad setting here and stumble over its absence later.
        import_module("nomint_site.settings")
    except (ImproperlyConfigured, OSError) as error:
        sys.exit(f"Nomint cannot start: {error}")
    if arguments[0] == "serve":
        # It loads the apps itself, while its web processes load theirs.
        load("serve").run_from_argv(["nomint", *arguments])
    else:
        execute_from_command_line(["nomint", *arguments])
