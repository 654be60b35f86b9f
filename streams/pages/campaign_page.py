"""Puts a campaign's sections in order: the answer first, and the method's workings last."""

from ..results.health import health_notes
from .document import Document
from .sections.answer import answer_section, counts_section, trend_section
from .sections.coordination import coordination_section
from .sections.method import input_section, seeds_section, terms_section, training_section
from .sections.polarization import polarization_section
from .sections.regions import moves_section, regions_section
from .sections.story import story_section
from .sections.validation import validation_section
from .view import View
from .wording import NOT_A_POLL, losses, verdict, what_is_counted

SECTIONS = (
    answer_section,
    trend_section,
    story_section,
    polarization_section,
    coordination_section,
    regions_section,
    moves_section,
    terms_section,
    validation_section,
    counts_section,
    training_section,
    seeds_section,
    input_section,
)


def campaign_document(view: View) -> Document:
    """Write the page that is both the dashboard and a replay's report."""
    summary = view.summary
    small_print = [
        " ".join(verdict(summary)) if summary.caveat else "",
        view.period and f"{view.period}.",
        what_is_counted(summary),
        *losses(summary.posts.skipped),
        *health_notes(summary.source, summary.stream),
        NOT_A_POLL,
    ]
    sections = [section for write in SECTIONS if (section := write(view)).parts]
    return Document(summary.campaign, sections, " ".join(filter(None, small_print)))
