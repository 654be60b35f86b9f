"""Writes the dashboard's sections for the readers who have made the same choices."""

from urllib.parse import urlencode

import msgspec

from ..pages.campaign_page import campaign_document
from ..pages.layout import note_node, section_node
from ..pages.status import problems_of, status_of
from ..pages.view import Choices, View
from ..results.shares import Series
from ..results.summary import Summary
from ..throttle import Throttle

_CPU_SHARE = 0.03  # A large page is written less often, so that it does not slow the stream.


class LivePage:
    """Holds the newest sections under one set of choices, each encoded once."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._writing = Throttle(0, _CPU_SHARE)
        self._sections: dict[str, bytes] = {}
        self._head: dict[str, object] | None = None

    def refresh(self, figures: tuple[Summary, Series] | None) -> None:
        """Bring the status up to date, and the sections too if their turn has come."""
        if figures is None:
            self._head = None
            return
        view = View(*figures, self._choices)
        if self._writing.due:
            with self._writing.doing():
                nodes = {
                    section.name: section_node(section, self._address, pointing=True)
                    for section in campaign_document(view).sections
                }
                self._sections = {name: msgspec.json.encode(node) for name, node in nodes.items()}
        self._head = {
            "campaign": view.summary.campaign,
            "status": status_of(view),
            "alerts": list(map(note_node, problems_of(view))),
        }

    def frame(self, sent: dict[str, bytes]) -> bytes:
        """Encode the page, with null for each section that `sent` shows a reader to have."""
        if self._head is None:
            return b"null"
        sections = {
            name: None if sent.get(name) == node else msgspec.Raw(node)
            for name, node in self._sections.items()
        }
        sent.clear()
        sent.update(self._sections)
        return msgspec.json.encode(self._head | {"sections": sections})

    def _address(self, name: str, chart: object) -> str:
        choices = self._choices
        query = {"view": choices.views[0], "period": choices.period, "zone": choices.zone}
        return f"api/charts/{name}.svg?{urlencode(query | {'at': choices.at})}"
