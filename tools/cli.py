"""The `factionwatch` command: finds a subcommand and turns its failure into one line."""

import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from ..models.primitives.errors import FactionwatchError, InputError
from ..models.primitives.memory import keep_large_arrays_apart

COMMANDS = {
    "demo": "Play a simulated campaign, with no broker or key.",
    "explore": "Describe an archive, find its camps and draft a campaign.",
    "init": "Write a commented campaign file.",
    "replay": "Archive in, shares out.",
    "sample": "Draw accounts into a sheet, for a person to code.",
    "label": "Code a sheet on a local page.",
    "inspect": "Print the events that a file yields.",
    "classify": "Give one text's faction, and the reasons.",
    "broker": "Run a one-node Apache Kafka on loopback.",
    "topics": "Print or create a campaign's Kafka topics.",
    "feed": "Send archives to the campaign's topic.",
    "collect": "Collect live posts from Bluesky, Mastodon or X.",
    "worker": "Run one worker: agents, retraining, dashboard and metrics.",
    "watch": "Show the scores topic as a live table.",
    "forget": "Erase an account from the workers.",
    "train": "Learn a supervised model from labelled posts.",
    "evaluate": "Compare the methods on one archive.",
    "bench": "Measure a worker beside Kafka Streams, and a replay beside Polars.",
}


class Commands(click.Group):
    """Finds the subcommands, and imports only the one that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        """List the subcommands, in the order of the help."""
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Import a subcommand by its name."""
        if cmd_name not in COMMANDS:
            return None
        return import_module(f".commands.{cmd_name}", __package__).command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write the help's list of subcommands without importing them."""
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        """Run a subcommand, and turn its failure into one line and an exit status."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click ends quietly when the reader has gone.
        except ModuleNotFoundError as error:
            raise click.ClickException(f"{error}. Install it with pip.") from None
        except (FactionwatchError, OSError) as error:
            names_a_file = isinstance(error, OSError) and error.filename is not None
            message = f"{error.filename}: {error.strerror}" if names_a_file else str(error)  # pyright: ignore
            click.echo(f"factionwatch: {message}", err=True)
            sys.exit(2 if names_a_file or isinstance(error, InputError) else 1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="factionwatch")
def main() -> None:
    """A live monitor of political polarization."""
    sys.stdout.reconfigure(errors="backslashreplace")  # pyright: ignore
    # The matrices here are small: BLAS threads only spin, and would make sums vary by machine.
    if "numpy" not in sys.modules:  # Or else it is too late, and the variables would mislead.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        os.environ.setdefault("OMP_NUM_THREADS", "1")
    # A batch is many short-lived objects with no cycles. Scanning them took a fifth of the time.
    gc.set_threshold(200_000)
    keep_large_arrays_apart()


if __name__ == "__main__":
    main()
