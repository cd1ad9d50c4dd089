"""What a project says of itself in its study.toml."""

from __future__ import annotations

import pkgutil
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cgplib import checks
from cgplib.papers import folders
from cgplib.papers.plugin import Plugin

LIBRARYS = Path(__file__).with_name("replication") / "replication.toml"
KINDS = {str: "text in quotes", bool: "true or false", dict: "a table"}


@dataclass(frozen=True)
class Folder:
    """One study: a folder in notebooks/."""

    title: str
    default: bool = True  # Whether a plain `reproduce` runs it, and the article draws on it.
    executed: bool = True  # If not, its notebooks are only pages of the site.


@dataclass(frozen=True)
class Declaration:
    title: str
    article: Path  # The folder of its article.typ.
    authors: str = ""
    plugin: Plugin = field(default_factory=Plugin)
    studies: dict[str, Folder] = field(default_factory=dict)  # Any other has the defaults.

    def study(self, name: str) -> Folder:
        return self.studies.get(name) or Folder(name)

    def is_default(self, name: str) -> bool:
        return self.study(name).default and self.study(name).executed


def read(section: str = "") -> Declaration:
    """That of the project that we are in."""
    path = folders.project(section) / folders.DECLARATION
    path = path if path.is_file() else LIBRARYS
    try:
        given = tomllib.loads(path.read_text("utf-8-sig"))
        _check(given, title=str, authors=str, plugin=str, studies=dict)
        tables = given.get("studies", {})
        _check(tables, **dict.fromkeys(tables, dict))
        for name, table in tables.items():
            _check(table, title=str, default=bool, executed=bool)
            tables[name] = Folder(**{"title": name, **table})
        if "plugin" in given:
            given["plugin"] = pkgutil.resolve_name(given["plugin"])()
    except (ValueError, ImportError, AttributeError) as error:
        raise ValueError(f"cannot read {path}: {error}") from None
    return Declaration(**{"title": "A study", **given}, article=path.with_name("article"))


def _check(table: dict[str, Any], /, **kinds: type) -> None:
    for key, value in table.items():
        checks.one_of("key", key, kinds)
        if not isinstance(value, kinds[key]):
            raise ValueError(f"{key} must be {KINDS[kinds[key]]}, not {value!r}")
