"""Says whether the dashboard's figures can be trusted at this moment."""

from collections.abc import Iterator

from .document import Note, Tone
from .formats import counted
from .view import View
from .wording import outgrown


def status_of(view: View) -> tuple[Tone, str]:
    """Give the word or two at the head of the page."""
    summary = view.summary
    for problem in problems_of(view):
        return problem.tone, problem.lead
    if not summary.model.version:
        return "wait", "Warming up"
    if not view.is_replay:
        return "good", "Live"
    return ("good", "Replay: playing") if summary.stream.playing else ("wait", "Replay: finished")


def problems_of(view: View) -> Iterator[Note]:
    """Yield the gravest first. None holds a clock, as a screen reader speaks each change."""
    summary, stream, model = view.summary, view.summary.stream, view.summary.model
    absent = set(stream.missing) - set(stream.restoring)
    if stream.stalled or len(absent) == stream.partitions:
        # This worker answers, and hears even its own reports only by way of Kafka.
        text = "This worker runs, but no figures pass through Kafka. Check the broker first."
        yield Note(text, "bad", "Out of date")
    elif absent:
        text = (
            f"{len(absent)} of {counted(stream.partitions, 'partition')} did not report, so "
            "accounts are missing or out of date. Check the broker and the other workers."
        )
        yield Note(text, "bad", "Incomplete")
    if stream.restoring:
        yield Note("Some figures are from before a restart, until posts load.", "warn", "Restoring")
    if summary.source.silent:
        text = (
            "No post has arrived for a while, so the figures are not moving. Check the collector."
        )
        yield Note(text, "warn", "Source silent")
    if model.error:
        kept = f"Model {model.version} is still in use." if model.version else "There is no model."
        yield Note(f"{kept} {model.error}", "warn", "Retraining failed")
    if not model.version and summary.accounts.decided:
        text = "No model is trained yet, so only accounts that used a seed count."
        yield Note(text, "wait", "Warming up")
    if text := outgrown(summary):
        yield Note(text, "wait", "Warming up")
    if view.catching_up:
        yield Note("The trend and the regions are still being worked out.", "wait", "Catching up")
    if view.known_zone is None:
        text = "Times are in UTC. A zone's name looks like Asia/Tokyo."
        yield Note(text, "warn", "Unknown time zone")
