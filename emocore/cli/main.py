"""The command's entry point. Commands import what they need when they run, so that help is instant."""

import os

import click

from emocore.cli.evaluate import evaluate
from emocore.cli.models import models
from emocore.cli.new_plugin import new_plugin
from emocore.cli.plugins import plugins
from emocore.cli.report import report
from emocore.cli.run import run
from emocore.cli.serve import serve
from emocore.cli.summary import summary
from emocore.cli.train import train
from emocore.errors import run_command


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="emocore-framework")
def cli() -> None:
    """Read the emotion people appear to show in photos and video."""


for _command in (run, summary, report, serve, train, evaluate, plugins, models, new_plugin):
    cli.add_command(_command)


def main() -> None:
    # NumPy only ever sees small arrays here, and its idle threads would spin on the networks' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    run_command(lambda: cli(prog_name="emocore"))
