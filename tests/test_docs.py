"""The examples run, the reference agrees with the code, and the links lead somewhere."""

import inspect
import re
from collections import Counter
from dataclasses import fields
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
from markdown_it import MarkdownIt

import cgplib as cgp
from cgplib.functions import FUNCTIONS

ROOT = Path(__file__).resolve().parents[1]
README, API = ROOT / "README.md", ROOT / "docs" / "api.md"
MARKDOWN = MarkdownIt("commonmark").enable("table")
PUBLIC = dict.fromkeys(dir(cgp), cgp) | dict.fromkeys(cgp.problems.__all__, cgp.problems)
NEVER_CALLED = {"Genotype", "Problem", "Program", "Run", "display", "problems", "widgets"}


def html(page):
    return MARKDOWN.render(page.read_text("utf-8"))


def examples(page):
    tokens = MARKDOWN.parse(page.read_text("utf-8"))
    return [token for token in tokens if token.type == "fence" and token.info == "python"]


@pytest.fixture(scope="module")
def spans():
    """The reference's inline code."""
    return [unescape(code) for code in re.findall(r"(?<!<pre>)<code>(.*?)</code>", html(API))]


@pytest.mark.parametrize("page", [API, README], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for example in examples(page):
        lines_above = "\n" * (example.map[0] + 1)  # so that a traceback names the page's line
        exec(compile(lines_above + example.content, page, "exec"), names)
    runs = [value for value in names.values() if isinstance(value, cgp.Run)]
    assert runs or page == README
    for run in runs:
        assert run.problem.verify(run.program) == (pytest.approx(run.error, abs=1e-9), run.solved)


def test_every_example_in_the_reference_asserts_something():
    assert examples(API)
    assert [e.map[0] + 1 for e in examples(API) if "assert " not in e.content] == []


def test_every_public_name_is_in_the_reference(spans):
    attributes = [field.name for kind in (cgp.Run, cgp.Program) for field in fields(kind)]
    named = {span.partition("(")[0] for span in spans}
    assert {*PUBLIC, *FUNCTIONS, *attributes} - named == set()


@pytest.mark.parametrize("name", sorted(PUBLIC.keys() - NEVER_CALLED))
def test_signatures_are_those_of_the_code(name, spans):
    calls = [span for span in spans if span.startswith(f"{name}(")]
    assert calls, f"the reference gives no signature of {name}"
    parameters = max(calls, key=len)[len(name) + 1 : -1]
    stated = inspect.signature(eval(f"lambda {parameters}: None", {"np": np, **vars(cgp)}))
    real = inspect.signature(getattr(PUBLIC[name], name))
    assert list(stated.parameters) == list(real.parameters)
    for parameter in stated.parameters.values():
        assert parameter.kind == real.parameters[parameter.name].kind
        assert parameter.default in (..., real.parameters[parameter.name].default)


def anchors(page):
    """The names that GitHub gives to the headings."""
    seen, found = Counter(), set()
    for heading in re.findall(r"<h\d>(.*?)</h\d>", html(page)):
        text = unescape(re.sub(r"<.*?>", "", heading)).lower()
        slug = re.sub(r"[^\w -]", "", text).replace(" ", "-")
        found.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
        seen[slug] += 1
    return found


def awaits_results(target):
    """Whether this is in a folder of figures/ that a notebook has yet to write to."""
    if not target.is_relative_to(ROOT / "figures"):
        return False
    return any(
        not (ROOT / "figures" / notebook.parent.name / "runs" / f"{notebook.stem}.json").exists()
        for notebook in ROOT.glob("notebooks/*/*.ipynb")
        if notebook.parent.name in target.relative_to(ROOT).parts
        and "Study(" in notebook.read_text("utf-8")
    )


@pytest.mark.parametrize("page", [README, *sorted(API.parent.glob("*.md"))], ids=lambda p: p.name)
def test_links_resolve(page):
    broken = []
    for link in re.findall(r'<\w+ [^>]*?\b(?:href|src)="(.*?)"', html(page)):
        scheme, host, path, _, anchor = urlsplit(unescape(link))
        target = (page.parent / unquote(path or page.name)).resolve()
        if scheme or host or (not target.exists() and awaits_results(target)):
            continue
        has_anchor = anchor and target.suffix == ".md"
        if not target.exists() or (has_anchor and unquote(anchor) not in anchors(target)):
            broken.append(link)
    assert broken == []
