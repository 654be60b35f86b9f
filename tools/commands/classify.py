"""The `classify` command: one text's faction, and why."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from ...models.campaign.schema import Campaign, MethodName
from ...models.primitives.errors import FactionwatchError
from . import input_options, options

if TYPE_CHECKING:
    from ...models.methods.base import Model


@click.command("classify")
@click.argument("text")
@click.argument("files", nargs=-1, metavar="[FILE...]")
@options.campaign_file
@options.method
@click.option("--broker", metavar="HOST:PORT", help="Use the workers' current model.")
@options.as_json
@input_options.reading
def command(
    text: str,
    files: tuple[str, ...],
    campaign_file: str,
    method: MethodName | None,
    broker: str | None,
    as_json: bool,
    reading: dict[str, Any],
) -> None:
    """Give one text's faction, and the terms behind the answer.

    The model is learned from the archives named, taken from a result that `replay --save` wrote,
    or fetched from --broker. With none of these, only the campaign's seeds or its supervised
    model speak.
    """
    import msgspec

    from ...models.discovery.explain import explain

    if broker and files:
        raise click.UsageError("Name archives or --broker, not both.")
    text = text.encode(errors="replace").decode()
    if result := input_options.saved_result(files, campaign_file, method):
        answer = result.monitor.classify(text)
    else:
        campaign = options.read_campaign(campaign_file).with_method(method)
        model = _live_model(campaign, broker) if broker else _learned(campaign, files, reading)
        answer = explain(campaign, model, text)
    if as_json:
        click.echo(msgspec.json.encode(answer))
        return
    from rich.console import Console

    from ..terminal.grid import Grid

    click.echo(f"{answer.faction} ({answer.confidence:.0%})" if answer.faction else "Undecided")
    if rows := [[r.term, r.faction, f"{r.weight:.2f}"] for r in answer.reasons]:
        Console().print(Grid(["Term", "Speaks for", "Weight"], rows))


def _learned(campaign: Campaign, files: tuple[str, ...], reading: dict[str, Any]) -> Model:
    from ..library.replay import Replay

    run = Replay(campaign, analysed=False)
    run.read(files, **reading) if files else run.add_all(())
    if not files and not campaign.model:
        click.echo("Only the seeds speak. For a model, name an archive or --broker.", err=True)
    return run.engine.version.model(campaign)


def _live_model(campaign: Campaign, broker: str) -> Model:
    from ...models.primitives.codec import DamagedDataError
    from ...streams.kafka.cluster import Cluster
    from ...streams.kafka.model_topic import ModelReader
    from ...streams.kafka.topics import Topics
    from ...streams.training.model_version import campaign_fingerprint

    topic, versions, newest = Topics(campaign).models, ModelReader(), None
    with Cluster.at(broker).reading(topic) as reader:
        for value in reader.stored():
            with suppress(DamagedDataError):
                newest = versions.add(value) or newest
    if not newest or newest.fingerprint != campaign_fingerprint(campaign):
        raise FactionwatchError(
            f"{topic} holds no model of this campaign. Run a worker with it, and wait for "
            "its first retraining."
        )
    return newest.model(campaign)
