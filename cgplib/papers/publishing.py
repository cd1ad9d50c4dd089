"""Comparing a notebook's new results with earlier ones, and moving them into a results folder.

A rerun that finds the same leaves every file as it is, whatever the machine.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from cgplib.papers import folders, report
from cgplib.papers.notebooks import Notebook, NotebookError, for_the_checkout
from cgplib.papers.results import Results
from cgplib.papers.tally import Tally
from cgplib.writing import write_together


def compare(results: Results, staging: Path, folder: Path) -> Tally:
    """Full results must match those in `folder` run for run; others only where they overlap."""
    earlier = Results.read(folder, results.section) or Results(results.section)
    whole, tally = results.full and earlier.full, Tally()
    for label in (earlier.experiments if whole else {}) | results.experiments:
        entry, earlier_entry = (each.experiments.get(label, {}) for each in (results, earlier))
        comparable = whole or entry["key"] == earlier_entry.get("key")
        ours = results.outcomes(staging, label)
        theirs = earlier.outcomes(folder, label) if comparable else {}
        if whole and entry.get("digest") == earlier_entry.get("digest"):
            theirs = ours  # Even if their file is damaged.
        seeds = ours.keys() | theirs.keys() if whole else ours.keys() & theirs.keys()
        different = sum(ours.get(seed) != theirs.get(seed) for seed in seeds)
        new, where = len(ours.keys() - seeds), (label,) * bool(different)
        tally += Tally(len(seeds) - different, different, new, entry.get("resumed", 0), where)
    return tally


def retire(lost: list[Results], folder: Path, to: Path) -> None:
    """Move the results of notebooks that are gone, so that their claims no longer count."""
    names = (name for each in lost for name in (each.path, *each.files))
    moved = {name: (folder / name).read_bytes() for name in names if (folder / name).is_file()}
    summary = report.summary([each for each in Results.read_all(folder) if each not in lost])
    files = {to / name: content for name, content in moved.items()}
    write_together(
        files | {folder / n: text for n, text in (dict.fromkeys(moved) | summary).items()}
    )


def publish(
    notebook: Notebook, executed: str, results: Results, staging: Path, folder: Path, afresh: bool
) -> str:
    """Write the results, the summary and the notebook: all or none. Returns a note for the user."""
    for experiment in results.experiments.values():
        del experiment["resumed"], experiment["read"]  # True of this attempt only.
    earlier = Results.read(folder, results.section) or Results(results.section)
    same = not afresh and replace(results, machine=earlier.machine) == earlier
    results = earlier if same else results  # They go on naming the machine that first made them.

    others = [each for each in Results.read_all(folder) if each.section != results.section]
    sections = sorted([*others, results], key=lambda each: Path(each.path))
    for other in others:
        if both := sorted(set(other.files) & set(results.files)):
            raise NotebookError(f"{other.section} has written {both[0]} too: number them apart")
    wanted = {name for each in sections for name in each.files}
    named: dict[str, str | bytes | None] = {
        **dict.fromkeys(set(earlier.files) - wanted),
        **{name: (staging / name).read_bytes() for name in results.files},
        results.path: results.text(),  # After the files that it vouches for.
        **report.summary(sections),
    }
    files, note = {folder / name: content for name, content in named.items()}, ""

    # Only outputs change in place, and only if nobody has saved the notebook meanwhile.
    in_place = results.full and folder == folders.committed() and folders.updatable(folder.parent)
    if in_place and notebook.path.is_file() and notebook.path.read_bytes() == notebook.source:
        text, news = for_the_checkout(notebook, executed)
        files |= {notebook.path: text} if news or not same else {}
    else:
        copy = folder / "notebooks" / f"{notebook.section}.ipynb"
        files[copy] = executed
        note = f"\n  left the edited notebook alone and wrote {copy}" * in_place
    write_together(files)
    return note
