"""A project's notebooks, and the names by which the command picks them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from cgplib import checks
from cgplib.papers import declaration, folders
from cgplib.papers.results import check_section


def stored() -> list[str]:
    """Each notebook as "<folder>/<name>", or as its bare name if it lies in notebooks/ itself."""
    root = folders.notebooks()
    paths = sorted([*root.glob("[!.]*.ipynb"), *root.glob("[!.]*/[!.]*.ipynb")])
    return [path.relative_to(root).with_suffix("").as_posix() for path in paths]


def by_default() -> list[str]:
    """Those that a plain `reproduce` executes, and that the article needs."""
    project = declaration.read()
    return [section for section in stored() if project.is_default(Path(section).parent.as_posix())]


def select(sections: Sequence[str]) -> list[Path]:
    """Notebooks by folder, name, name without its number, number, or folder/any of those."""
    project, root = declaration.read(), folders.notebooks()
    names: dict[str, list[str]] = {}
    for section in stored():
        folder, stem = Path(section).parent.as_posix(), Path(section).name
        if project.study(folder).executed:
            number, _, title = _plain(stem).partition("_")
            short = [stem, *([number, title] if number[:1].isdigit() else [])]
            for name in {folder, *short, *(f"{folder}/{each}" for each in short)}:
                names.setdefault(_plain(name), []).append(section)
    chosen = [] if sections else by_default()
    if not names or not (sections or chosen):
        raise ValueError(f"there are no notebooks to run by default in the folders of {root}")
    for section in sections:
        name = _plain(Path(section).as_posix()).removesuffix(".ipynb").rpartition("notebooks/")[2]
        if name not in names:
            checks.one_of(
                "section", name, sorted(n for n in names if "/" not in n and not n.isdigit())
            )
        if name.isdigit() and len(names[name]) > 1:
            raise ValueError(f"section {section} is ambiguous: say {' or '.join(names[name])}")
        chosen += names[name]
    for section in chosen:
        if "/" not in section:
            raise ValueError(f"move {section}.ipynb into one of the folders of {root}")
        check_section(section)
    return [root / f"{section}.ipynb" for section in dict.fromkeys(chosen)]


def _plain(name: str) -> str:
    return name.lower().replace("-", "_").replace(" ", "_")
