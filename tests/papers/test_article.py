"""Every number in the article, and in the README's summary, comes from the results."""

import json
import re
import shutil
from pathlib import Path

import pytest
import typst

from cgplib.papers import article, declaration, folders
from cgplib.papers.article.facts import facts

FIGURES = folders.committed()
# Numerals that name something, and state nothing.
NAMES = r"\(1\+4\)|\d-bit|[Cc]laims? \d+((, | and | to )\d+)*|2008"


def prose(source):
    """A Typst file without its comments, checks and the keys by which it looks numbers up."""
    source = re.sub(r"^(//|#let|#import|#given|#verdicts-are).*", "", source, flags=re.M)
    return re.sub(
        r'"[^"\n]*"|\d[\d.]*(fr|em|pt)\b|columns: \d|^ +\d, align', "", source, flags=re.M
    )


@pytest.mark.parametrize("name", ["article", "methods", "walker_miller", "wilson_banzhaf"])
def test_no_number_is_typed_into_the_text(name):
    text = prose((declaration.read().article / f"{name}.typ").read_text("utf-8"))
    assert len(text) > 2000
    assert re.findall(r".{0,20}\d.{0,20}", re.sub(NAMES, "", text)) == []


def test_the_committed_article_is_that_of_the_committed_results():
    assert article.key(facts(FIGURES)).encode() in (FIGURES / "article.pdf").read_bytes()


def test_the_readmes_summary_is_that_of_the_results():
    readme = (folders.home() / "README.md").read_text("utf-8")
    summary = " ".join(readme.partition("## What we found")[2].partition("\n## ")[0].split())
    known = facts(FIGURES)
    runs = sum(known["settings"]["primary_runs"] + known["settings"]["other_runs"])
    for sentence in (known["headline"], *known["verdicts"].values(), f"{runs:,} runs"):
        assert sentence in summary
        summary = summary.replace(sentence, "")
    assert not re.search(r"\d", re.sub(rf"{NAMES}|\]\([^)]*\)", "", summary))


@pytest.fixture
def copy(tmp_path):
    unneeded = shutil.ignore_patterns("*.png", "*.xz", "*.tex", "*.html", "notebooks")
    return Path(shutil.copytree(FIGURES, tmp_path / "figures", ignore=unneeded))


def edit_claim(folder, section, number, **changes):
    manifest = folder / f"walker_miller/runs/{section}.json"
    results = json.loads(manifest.read_bytes())
    results["claims"][number] |= changes
    manifest.write_text(json.dumps(results), "utf-8")


def test_the_article_is_rewritten_only_when_the_results_change(copy):
    before = (copy / "article.pdf").read_bytes()
    assert article.build(copy).read_bytes() == before
    edit_claim(copy, "10_regression", "4", claim='#panic() $ " ] *stays text')
    after = article.build(copy).read_bytes()
    assert after != before and after.startswith(b"%PDF")


def test_a_verdict_that_the_text_does_not_bear_out_stops_the_article(copy):
    edit_claim(copy, "12_hiff", "6", verdict="reproduced")
    with pytest.raises(ValueError, match="no longer bear out"):
        article.build(copy)


def test_a_missing_number_prints_as_a_question_mark(tmp_path):
    shutil.copy(article.LIBRARY, tmp_path)
    (tmp_path / "facts.json").write_text(json.dumps(facts(FIGURES)), "utf-8")
    calls = "num(none), whole(none), fixed(none, 2), percent(none), fixed(12.6, 0), fixed(-3.14, 1)"
    source = tmp_path / "numbers.typ"
    source.write_text(f'#import "cgplib.typ": *\n#metadata(({calls})) <shown>', "utf-8")
    shown = json.loads(typst.query(str(source), "<shown>", field="value", one=True))
    assert shown == ["?", "?", "?", "?", "13", "−3.1"]


def test_a_folder_without_both_conclusions_gets_no_article(tmp_path):
    assert article.build(tmp_path) is None and not list(tmp_path.iterdir())
