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
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from tqdm import tqdm

from cgplib import checks
from cgplib.experiments import cluster
from cgplib.experiments.fingerprint import fingerprint
from cgplib.experiments.repeat import cores
from cgplib.papers import declaration, folders, pictures, site
from cgplib.papers.article import ArticleError
from cgplib.papers.notebooks import Kernels, Notebook, NotebookError
from cgplib.papers.parameters import OWN_PARAMETERS, QUICK_RUNS, settled
from cgplib.papers.provenance import machine
from cgplib.papers.publishing import compare, publish, retire
from cgplib.papers.results import Results, concludes, slug
from cgplib.papers.selection import select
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
    """Execute `sections` (or the default studies), with `overrides` as notebook parameters.

    With the notebooks' own settings, a sample of any confirmatory study is computed again first,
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
    _check_names(notebooks)
    _checked(overrides, notebooks)  # They must suit those too.
    lost = _without_notebook(folder, may_go=replace or bool(overrides))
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
        if lost:
            removed = folders.workspace() / "results" / "removed"
            with _lock(folder, "report"):
                retire(lost, folder, removed)
            print(f"Moved the results of {', '.join(each.section for each in lost)} to {removed}")
        if not overrides:
            command.confirm(notebooks, full, jobs or cores(), scheduler)
        failed = command.run_all(notebooks, jobs or cores(), scheduler)
    troubles = []
    for written in filter(Results.read_all, {folder, *command.set_aside}):
        with _lock(written, "report"):
            try:
                site.build(written, afresh=replace)
            except ArticleError as error:
                troubles.append(str(error))
    if failed:
        failure = f"{', '.join(failed)} failed; earlier results of these are untouched"
        raise NotebookError("; ".join([failure, *troubles]))
    if overrides.get("quick"):
        print("These quick results show that everything runs, and no more.")
    elif headline := declaration.read().plugin.headline(Results.read_all(folder)):
        print(headline)
    total = sum(command.tallies, Tally())
    print(f"Open {folder / 'index.html'}\nIn all: {total}.")
    if troubles:
        raise ArticleError(troubles[0])
    return total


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


def _prerequisites(
    notebooks: list[Notebook], folder: Path, overrides: dict[str, Any]
) -> list[Notebook]:
    """The notebooks that chosen conclusions need and that have not run with these settings."""
    chosen = {notebook.path for notebook in notebooks}
    papers = [notebook.path.parent.name for notebook in notebooks if concludes(notebook.section)]
    others = (
        [Notebook.read(path) for path in select(papers) if path not in chosen] if papers else []
    )
    done = {r.section for r in Results.read_all(folder) if r.overrides == overrides}
    return [notebook for notebook in others if notebook.section not in done]


def _check_names(notebooks: list[Notebook]) -> None:
    for notebook in notebooks:
        if notebook.studies and notebook.section not in notebook.studies:
            raise ValueError(
                f"a Study is named after its notebook: in {notebook.section}.ipynb, "
                f"change {notebook.studies[0]!r} to {notebook.section!r}"
            )


def _without_notebook(folder: Path, may_go: bool) -> list[Results]:
    """The results of notebooks that have been renamed or deleted."""
    sources = folders.notebooks()
    lost = [r for r in Results.read_all(folder) if not (sources / f"{r.section}.ipynb").is_file()]
    if lost and not may_go:
        raise ValueError(
            f"{folder} holds results of {', '.join(each.section for each in lost)}, but there is "
            "no such notebook: restore it, or let --replace move them to results/removed"
        )
    return lost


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

    def confirm(
        self, notebooks: list[Notebook], full: bool, jobs: int, scheduler: str | None
    ) -> None:
        """Let the project compute again whatever records it has beside its notebooks'."""
        settings, plugin = {n.section: n.parameters for n in notebooks}, declaration.read().plugin
        with ExitStack() as opened:
            if scheduler:
                executor = opened.enter_context(cluster.connect(scheduler)).get_executor(pure=False)
            else:
                executor = opened.enter_context(ThreadPoolExecutor(jobs))
            self.tallies.append(plugin.confirm(settings, executor, self.folder, full, self.replace))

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
            return concludes(notebook.section) and not all(concludes(n.section) for n in peers)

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
            if concludes(notebook.section):
                for other in Results.read_all(self.folder, notebook.path.parent.name):
                    if other.section != section:
                        _copy_records(other, self.folder, staging)
            executed, warnings = self.kernels.execute(notebook, parameters | {"out": str(staging)})
            results = Results.read(staging, section)
            strays = Results.read_all(staging) and not concludes(section)
            if results is None and (notebook.studies or strays):
                raise NotebookError(f"its Study must be made as Study({section!r}, globals())")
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
