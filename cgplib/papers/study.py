"""A notebook's bookkeeping, so that its cells hold only the experiment and the argument."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from cgplib import checks
from cgplib.papers import declaration, folders
from cgplib.papers.parameters import (
    DEFAULTS,
    OWN_PARAMETERS,
    QUICK_RUNS,
    SettingError,
    check_injected,
    declared,
    settled,
)
from cgplib.papers.provenance import machine
from cgplib.papers.recording import Recorder
from cgplib.papers.report import claim_entries, claims_frame
from cgplib.papers.results import OUTCOME, Name, Results, check_section
from cgplib.writing import check_writable


class Study(Recorder):
    """The runs, tables, figures and claims of one notebook, named "<its folder>/<its name>".

    Its settings are those in DEFAULTS. They come from `parameters`, the notebook's `globals()`, or
    from keywords. It checks all the notebook's parameters and puts them right in place, so that
    "[4, 3]" becomes [3, 4]. With `recompute=False`, an experiment whose settings match the
    committed records is read from them; any other runs. Files are written only if `out` names a
    folder.
    """

    _confirmable: Iterable[str] = ()  # The folders that have a confirmatory study.

    def __new__(cls, section: str, *_: Any, **__: Any) -> Study:
        check_section(section)
        return super().__new__(cls is Study and declaration.read(section).plugin.study or cls)

    def __init__(
        self, section: str, parameters: Mapping[str, Any] | None = None, **keywords: Any
    ) -> None:
        from IPython import get_ipython

        for name in keywords:
            checks.one_of("setting", name, DEFAULTS)
        shell = get_ipython()
        check_injected(shell.user_ns.get("In", []) if shell else [])
        file = folders.notebooks(section) / f"{section}.ipynb"
        own = (declared(file.read_bytes()) if file.is_file() else {}) | DEFAULTS
        given = settled(section, own, {**(parameters or {}), **keywords})
        runs, seed, recompute, quick, jobs, scheduler, out = (given[name] for name in DEFAULTS)
        if out := Path(out) if out else None:
            there = Results.read(out, section)
            if there and there.full:
                raise SettingError(
                    f"{out} holds the full results of {section}, which only `cgplib reproduce` "
                    "replaces: set out to another folder"
                )
            check_writable(out, "results")
        runs = min(runs, QUICK_RUNS) if quick else runs
        if isinstance(parameters, dict):
            made = given | {"runs": runs}
            parameters.update({name: made[name] for name in made if name in parameters})
        results = Results(section, {"runs": runs, "seed": seed, "quick": quick})
        super().__init__(results, out, shell, recompute, jobs, scheduler)
        as_declared = all(given[k] == v for k, v in own.items() if k not in OWN_PARAMETERS)
        self._results.confirmed = as_declared and self._results.paper in self._confirmable
        self._results.machine = machine() if self.out else {}
        self._update()

    def runs_of(self, *sections: str) -> dict[Name, pd.DataFrame]:
        """The runs of other notebooks in this folder, such as "01_pilot". Kept `genes` are text."""
        folder, others = self._others()
        by_name = {results.name: results for results in others}
        found: dict[Name, pd.DataFrame] = {}
        for section in sections:
            checks.one_of("finished section", section, by_name)
            self._results.confirmed &= by_name[section].confirmed
            for label, entry in by_name[section].experiments.items():
                name = entry["name"] if isinstance(entry["name"], str) else tuple(entry["name"])
                records = by_name[section].records(folder, label)
                if records is None:
                    raise ValueError(f"the records of {label} are damaged: reproduce {section}")
                if name in found and not found[name][OUTCOME].equals(records[OUTCOME]):
                    raise ValueError(f"two of these sections have runs named {name!r}")
                found[name] = records
                self._known[name] = entry, records
        return found

    def claims(self, *, whole_paper: bool = False) -> pd.DataFrame:
        """The rows of claims.csv for this notebook so far, or for the whole paper."""
        return claims_frame(self._sections(whole_paper))

    def findings(self) -> dict[str, dict[str, Any]]:
        """Each of the whole paper's claims by its name, with its effects."""
        entries = claim_entries(self._sections(whole_paper=True))
        return {entry["name"]: entry for entry in entries}

    def _sections(self, whole_paper: bool) -> Iterable[Results]:
        return [*self._others()[1], self._results] if whole_paper else [self._results]

    def _others(self) -> tuple[Path, list[Results]]:
        """The first folder in which this paper's other notebooks ran with our settings."""
        own = self._results
        elsewhere = sorted((folders.workspace() / "results").glob("*"))
        for folder in filter(None, [self.out, self._figures, *elsewhere]):
            others = [r for r in Results.read_all(folder, own.paper) if r.section != own.section]
            others = [results for results in others if results.settings == own.settings]
            if any(results.experiments for results in others):
                return folder, others
        flags = f"--runs {self._count} --seed {self.seed}" + " --quick" * self.quick
        raise SettingError(f"no results to draw on yet: run `cgplib reproduce {own.paper} {flags}`")
