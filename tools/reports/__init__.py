"""Reports: the same sections as tables in a terminal, or as one self-contained page."""

from .replay import write_replay_report

__all__ = ["write_replay_report"]
