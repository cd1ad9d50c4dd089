"""Where a project can add to the runner. Its study.toml names a subclass; most need none."""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from cgplib.papers.kinds import Kind
from cgplib.papers.results import Results
from cgplib.papers.tally import Tally

Settings = Mapping[str, Any]


class Plugin:
    study: type | None = None  # The subclass that `Study(...)` gives.
    pages: Mapping[str, Path] = {}  # The templates of further pages of the site, by title.

    def rules(self, section: str) -> Mapping[str, Kind]:
        """The values that a notebook's parameters may take."""
        return {}

    def check_together(self, section: str, settings: Settings) -> None:
        """Refuse values that are each allowed, but do not go with one another."""

    def confirm(
        self,
        notebooks: Mapping[str, Settings],
        executor: Executor,
        folder: Path,
        full: bool,
        replace: bool,
    ) -> Tally:
        """Compute again the records that no notebook makes: a sample, or all for `--full`."""
        return Tally()

    def summary(self, sections: list[Results]) -> dict[str, str]:
        """The text of further files of the results folder, by name."""
        return {}

    def headline(self, sections: list[Results]) -> str:
        """A sentence for the command's output and the site's front page."""
        return ""

    def suffice(self, sections: list[Results]) -> bool:
        """Whether the article can be made of these results."""
        return True

    def facts(self, sections: list[Results]) -> dict[str, Any]:
        """Further data for the article and `pages`."""
        return {}
