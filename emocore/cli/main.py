"""The command's entry point. Commands import what they need when they run, so that help is instant."""

import io
import logging
import os
import sys

import click

from emocore.cli.plugins import models, new_plugin, plugins
from emocore.cli.results import export, report, summary
from emocore.cli.run import run, serve
from emocore.cli.train import evaluate, train
from emocore.errors import EmocoreError, PluginError, UsageError
from emocore.extras import naming_the_extra


class _WithPlugins(click.Group):
    """Also has the commands that plugins announce. Each is imported only to be run, and displaces no built-in one."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        from emocore.core.catalog import Catalog

        catalog = Catalog()
        if cmd_name not in catalog.names("command"):
            return None
        if not isinstance(command := catalog.load(cmd_name, "command"), click.Command):
            raise PluginError(f"Plugin '{cmd_name}' must be a click command.")
        return command


# Finding the plugins would make the help half as slow again, so it only says where their commands are listed.
@click.group(
    cls=_WithPlugins,
    epilog="`emocore plugins` lists the commands that plugins add.",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
@click.version_option(package_name="emocore-framework")
def cli() -> None:
    """Read the emotion people appear to show in photos and video."""


for _command in (run, summary, report, export, serve, train, evaluate, plugins, models, new_plugin):
    cli.add_command(_command)


def main() -> None:
    # NumPy only ever sees small arrays here, and its idle threads would spin on the networks' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logger = logging.getLogger("emocore")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    # On Windows a pipe has the system's code page, which lacks most letters that names and labels may hold.
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with naming_the_extra("A plugin of this run"):
            cli(prog_name="emocore")
    except EmocoreError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError | PluginError) else 1)
