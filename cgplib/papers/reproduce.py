"""`cgplib reproduce`: execute the notebooks and publish what they write.

A notebook writes to a staging folder. Only when it has run to its end do its files move to the
results, all together, so a failure or a kill leaves the earlier results usable.
"""

from __future__ import annotations

import shutil
import sys
import time
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from tqdm import tqdm

from cgplib import checks
from cgplib.experiments import cluster
from cgplib.experiments.fingerprint import fingerprint
from cgplib.experiments.repeat import cores
from cgplib.experiments.statistics import PAPERS_RUNS
from cgplib.papers import article, folders, pictures, report, setups, site
from cgplib.papers.confirmatory import running
from cgplib.papers.notebooks import Kernels, Notebook, NotebookError
from cgplib.papers.parameters import OWN_PARAMETERS, QUICK_RUNS, settled
from cgplib.papers.provenance import machine
from cgplib.papers.publishing import compare, publish
from cgplib.papers.report import PAPERS
from cgplib.papers.results import Results, slug
from cgplib.papers.tally import Tally
from cgplib.writing import check_writable, write_whole

AT_ONCE = 2  # One notebook's runs fill the cores while another draws. More would only cost memory.
PATIENCE = 30  # Seconds between progress lines where there is no terminal for a bar.


def reproduce(
    sections: Sequence[str] = (),
    overrides: dict[str, Any] | None = None,
    *,
    jobs: int | None = None,
    out: Path | None = None,
    scheduler: str | None = None,
    replace: bool = False,
    full: bool = False,
) -> Tally:
    """Execute `sections` (both papers by default), with `overrides` as notebook parameters.

    With the notebooks' own settings, a sample of the confirmatory study is computed again first,
    or all of it if `full`. Returns how the records compare with the committed ones.
    """
    notebooks = [Notebook.read(path) for path in select(sections)]
    overrides = _checked(overrides or {}, notebooks)
    if jobs is not None:
        checks.whole_number("jobs", jobs, 1)
    if full and overrides:
        raise ValueError("--full follows a fixed plan, so it takes no other settings")
    folder = (out or default_folder(overrides)).resolve()
    if overrides and any(results.full for results in Results.read_all(folder)):
        raise ValueError(f"{folder} holds full results, which other settings never replace")
    notebooks += _prerequisites(notebooks, folder, overrides)
    _checked(overrides, notebooks)  # They must suit those too.
    if scheduler:
        cluster.connect(scheduler).close()
    check_writable(folders.cache(), "saved runs (CGPLIB_RUN_CACHE moves them)")
    check_writable(folder, "results")
    for paper in {notebook.path.parent.name for notebook in notebooks}:
        check_writable(folder / paper / "runs", "results")

    command = Command(folder, overrides, replace)
    with ExitStack() as locks:
        for notebook in notebooks:
            try:
                locks.enter_context(_lock(folder, notebook.section).acquire(blocking=False))
            except Timeout:
                raise ValueError(
                    f"another `cgplib reproduce` is writing {notebook.section} to {folder}: "
                    "wait for it, or choose another --out"
                ) from None
        if families := [] if overrides else _families(notebooks):
            command.confirm(families, full, jobs or cores(), scheduler)
        failed = command.run_all(notebooks, jobs or cores(), scheduler)
    for written in filter(Results.read_all, {folder, *command.set_aside}):
        with _lock(written, "report"):
            article.build(written, afresh=replace)
            site.build(written)
    if failed:
        raise NotebookError(f"{', '.join(failed)} failed; earlier results of these are untouched")
    if overrides.get("quick"):
        print("These quick results show that everything runs; they replicate nothing.")
    elif headline := report.headline(report.scorecard_frame(Results.read_all(folder))):
        print(headline)
    print(f"Open {folder / 'index.html'}")
    total = sum(command.tallies, Tally())
    print(f"In all: {total}.")
    return total


def select(sections: Sequence[str]) -> list[Path]:
    """Notebooks by folder, name, name without its number, number, or folder/any of those."""
    root = folders.home() / "notebooks"
    names: dict[str, list[Path]] = {}
    for paper in (*PAPERS, "beyond"):
        for path in sorted((root / paper).glob("*.ipynb")):
            number, _, title = path.stem.partition("_")
            short = {path.stem, *([number, title] if number[:1].isdigit() else [])}
            for name in (paper, *sorted(short), *(f"{paper}/{each}" for each in sorted(short))):
                names.setdefault(name, []).append(path)
    if not names:
        raise ValueError(f"there are no paper notebooks in {root}")
    chosen = []
    for section in sections or [paper for paper in PAPERS if paper in names]:
        name = Path(section.lower()).as_posix().removesuffix(".ipynb").rpartition("notebooks/")[2]
        name = name.replace("-", "_")
        if name not in names:
            checks.one_of("section", name, (n for n in names if n.isidentifier()))
        if name.isdigit() and len(names[name]) > 1:
            both = " or ".join(f"{path.parent.name}/{path.stem}" for path in names[name])
            raise ValueError(f"section {section} is ambiguous: say {both}")
        chosen += names[name]
    return list(dict.fromkeys(chosen))


def default_folder(overrides: dict[str, Any]) -> Path:
    """figures/ for the full results; for any others, a folder named after their settings."""
    if not overrides:
        return folders.workspace() / "figures"
    parts = [name if value is True else f"{name}-{value}" for name, value in overrides.items()]
    return folders.workspace() / "results" / slug(tuple(sorted(parts)))[:100]


def _checked(overrides: dict[str, Any], notebooks: list[Notebook]) -> dict[str, Any]:
    """Put parameters right or refuse them, and drop those that only repeat the notebooks' own."""
    known = {"quick", "runs", "seed"}.union(*(notebook.parameters for notebook in notebooks))
    for name in overrides:
        if name in OWN_PARAMETERS:
            raise ValueError(f"{name} is set by the command, not by --parameter")
        checks.one_of("parameter", name, sorted(known))
    given, overrides = overrides, dict(overrides)
    for notebook in notebooks:
        own = {"quick": False, "runs": 1, "seed": 1} | notebook.parameters
        settings = settled(notebook.section, own, given)
        overrides |= {name: settings[name] for name in given if name in own}
    if overrides.get("quick") and overrides.get("runs", 1) > QUICK_RUNS:
        raise ValueError(f"--quick makes at most {QUICK_RUNS} runs: leave out --quick or --runs")

    def changes(name: str, value: Any) -> bool:
        stated = [each.parameters[name] for each in notebooks if name in each.parameters]
        return not stated or any(value != default for default in stated)

    return {name: value for name, value in overrides.items() if changes(name, value)}


def _concludes(notebook: Notebook) -> bool:
    """Whether a notebook draws on the results of all the others in its folder."""
    return notebook.section.endswith("conclusions")


def _prerequisites(
    notebooks: list[Notebook], folder: Path, overrides: dict[str, Any]
) -> list[Notebook]:
    """The notebooks that chosen conclusions need and that have not run with these settings."""
    chosen = {notebook.path for notebook in notebooks}
    papers = [notebook.path.parent.name for notebook in notebooks if _concludes(notebook)]
    others = (
        [Notebook.read(path) for path in select(papers) if path not in chosen] if papers else []
    )
    done = {r.section for r in Results.read_all(folder) if r.overrides == overrides}
    return [notebook for notebook in others if notebook.section not in done]


def _families(notebooks: list[Notebook]) -> list[str]:
    """The families of the confirmatory study that these notebooks are about."""
    papers_own = (each for each in notebooks if each.parameters.get("runs") == PAPERS_RUNS)
    sections = {notebook.section for notebook in papers_own}
    return [family for family, homes in setups.SECTIONS.items() if sections.intersection(homes)]


def _lock(folder: Path, part: str) -> FileLock:
    return FileLock(folders.cache() / "locks" / f"{fingerprint((str(folder), part))}.lock")


def _cost(notebook: Notebook) -> int:
    """Its evaluations, according to the committed results."""
    known = Results.read(folders.committed(), notebook.section) or Results(notebook.section)
    return sum(experiment.get("evaluations", 0) for experiment in known.experiments.values())


@dataclass
class Command:
    folder: Path
    overrides: dict[str, Any]
    replace: bool
    kernels: Kernels = field(default_factory=Kernels)
    tallies: list[Tally] = field(default_factory=list)
    set_aside: set[Path] = field(default_factory=set)  # Where differing results went instead.

    def confirm(self, families: list[str], full: bool, jobs: int, scheduler: str | None) -> None:
        """Compute the confirmatory study again: all of it, or a sample."""
        with ExitStack() as opened:
            if scheduler:
                executor = opened.enter_context(cluster.connect(scheduler)).get_executor(pure=False)
            else:
                executor = opened.enter_context(ThreadPoolExecutor(jobs))
            if full:
                say = partial(print, flush=True)
                tally = running.recompute(families, executor, self.folder, self.replace, say)
                print(f"Confirmatory study: {tally}", flush=True)
            else:
                tally = running.check_sample(families, executor)
                print(
                    f"Confirmatory study: read its records, and computed a sample again: {tally}. "
                    "--full computes them all.",
                    flush=True,
                )
        self.tallies.append(tally)

    def run_all(self, notebooks: list[Notebook], jobs: int, scheduler: str | None) -> list[str]:
        """Execute the longest first and conclusions last. Returns the sections that failed."""
        waiting = sorted(notebooks, key=_cost, reverse=True)
        at_once = min(AT_ONCE, jobs, len(notebooks))
        # Given the whole machine, each notebook may use all of it, so no core waits at the end.
        threads = jobs if jobs >= cores() else jobs // at_once
        parameters = self.overrides | {"recompute": True, "jobs": threads, "scheduler": scheduler}
        running: dict[Future[str], Notebook] = {}
        failed: list[Notebook] = []
        layout = "{n} of {total} notebooks |{bar:20}| {elapsed}{postfix}"
        bar = tqdm(total=len(notebooks), bar_format=layout, leave=False, disable=None)
        spoke = time.monotonic()

        def needs(notebook: Notebook, others: list[Notebook]) -> bool:
            peers = [n for n in others if n.path.parent == notebook.path.parent]
            return _concludes(notebook) and not all(map(_concludes, peers))

        with bar, ThreadPoolExecutor(at_once) as pool:
            try:
                while waiting or running:
                    for notebook in list(waiting):
                        if needs(notebook, failed):
                            waiting.remove(notebook)
                            bar.write(f"{notebook.section}: skipped, as it needs a failed notebook")
                        elif len(running) < at_once and not needs(
                            notebook, [*waiting, *running.values()]
                        ):
                            waiting.remove(notebook)
                            running[pool.submit(self.run, notebook, parameters)] = notebook
                    doing = ", ".join(map(self._progress, running.values()))
                    bar.set_postfix_str(doing)
                    if bar.disable and running and time.monotonic() > spoke + PATIENCE:
                        print(f"Running {doing}; {len(waiting)} more to start", flush=True)
                        spoke = time.monotonic()
                    for task in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                        notebook = running.pop(task)
                        bar.update()
                        try:
                            bar.write(f"{notebook.section}: {task.result()}")
                        except (NotebookError, OSError) as error:
                            failed.append(notebook)
                            bar.write(f"{notebook.section}: FAILED: {' '.join(str(error).split())}")
                        sys.stdout.flush()
            finally:
                while wait(running, timeout=0.1).not_done:  # Again, in case one was just starting.
                    self.kernels.kill()
        return [notebook.section for notebook in failed]

    def run(self, notebook: Notebook, parameters: dict[str, Any]) -> str:
        """Execute and publish one notebook, and say how it went."""
        began, staging, section = time.monotonic(), self._staging(notebook), notebook.section
        shutil.rmtree(staging, ignore_errors=True)
        try:
            if not self.replace:
                write_whole(staging / pictures.EARLIER, str(self.folder))
            if _concludes(notebook):
                for other in Results.read_all(self.folder, notebook.path.parent.name):
                    if other.section != section:
                        _copy_records(other, self.folder, staging)
            executed, warnings = self.kernels.execute(notebook, parameters | {"out": str(staging)})
            results = Results.read(staging, section)
            if results is None and len(Results.read_all(staging)) and not _concludes(notebook):
                raise NotebookError(f"its Study must be named {section!r}")
            results = results or Results(section, machine=machine())
            results.overrides = self.overrides
            tally = compare(results, staging, folders.committed())
            note = self._publish(notebook, executed, results)
            self.tallies.append(tally)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        notes = "".join(
            f"\n  warning: {warning.splitlines()[0]}" for warning in warnings if warning
        )
        outcome = f", {tally}" if results.experiments else ""
        return f"{time.monotonic() - began:.0f} s{outcome}{note}{notes}"

    def _publish(self, notebook: Notebook, executed: str, results: Results) -> str:
        staging, folder, note = self._staging(notebook), self.folder, ""
        earlier = Results.read(folder, results.section)
        if earlier and earlier.full and not self.replace:
            changed = results.settings != earlier.settings
            if changed or compare(results, staging, folder).different:
                folder = folders.workspace() / "results" / "differing"
                self.set_aside.add(folder)
                note = f"\n  wrote these to {folder}; --replace replaces the earlier ones"
        with _lock(folder, "report"):
            return note + publish(notebook, executed, results, staging, folder, self.replace)

    def _staging(self, notebook: Notebook) -> Path:
        return folders.cache() / "staging" / fingerprint((str(self.folder), notebook.section))

    def _progress(self, notebook: Notebook) -> str:
        # No file is opened: on Windows that would keep the notebook from replacing it.
        pattern = f"*/runs/{notebook.path.stem}.*.csv"
        try:
            count = len(list(self._staging(notebook).glob(pattern)))
        except FileNotFoundError:  # It has just ended.
            count = 0
        return notebook.path.stem + f" ({count} experiments done)" * bool(count)


def _copy_records(results: Results, source: Path, target: Path) -> None:
    for name in (results.path, *map(results.records_path, results.experiments)):
        if (source / name).exists():
            write_whole(target / name, (source / name).read_bytes())
