"""A study of one's own. Cells run in this process here; test_installed.py uses real kernels."""

import json
import re
import zipfile
from importlib import import_module
from pathlib import Path

import grimp
import nbformat
import pandas as pd
import pytest
import typst
from nbformat.v4 import new_code_cell, new_notebook

import cgplib as cgp
from cgplib import cli
from cgplib.papers import Study, article, declaration, folders, site
from cgplib.papers import reproduce as module
from cgplib.papers.article import ArticleError
from cgplib.papers.new import new_study
from cgplib.papers.notebooks import Kernels, NotebookError
from cgplib.papers.reproduce import reproduce
from cgplib.papers.tally import Tally

FIRST = Path("notebooks/mutation/01_single_active.ipynb")
HOLDS = 'claims.fact(True, "Count", "seen")'
MARKUP = '#panic() $ " ] *<b>&'


@pytest.fixture
def study(tmp_path, monkeypatch):
    """A new study, as the current folder."""

    def execute(_, book, parameters):
        scope = book.parameters | parameters
        for cell in nbformat.reads(book.source.decode(), as_version=4).cells:
            if cell.cell_type == "code" and "parameters" not in cell.metadata.get("tags", []):
                exec(cell.source.replace("\nuse_style()", ""), scope)
        return book.source.decode(), []

    monkeypatch.setattr(Kernels, "execute", execute)
    monkeypatch.setattr(module, "AT_ONCE", 1)
    monkeypatch.delenv("CGPLIB_RUN_CACHE", raising=False)
    folder = tmp_path / "Étude [1] #λ"
    cli.app(["new", str(folder)], standalone_mode=False)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def bare(study):
    """The same without its notebook and its article."""
    FIRST.unlink()
    Path("article/article.typ").unlink()
    return study


def write(section, *cells):
    made = f"from cgplib.papers import *\nstudy = Study({section!r}, globals())"
    path = Path(f"notebooks/{section}.ipynb")
    path.parent.mkdir(exist_ok=True)
    nbformat.write(new_notebook(cells=list(map(new_code_cell, (made, *cells)))), path)
    return path


def write_article(text):
    Path("article/article.typ").write_text(f'#import "cgplib.typ": *\n{text}', "utf-8")


def claimed():
    return pd.read_csv("figures/claims.csv")[["paper", "claim"]].values.tolist()


def test_the_template_gives_records_a_verdict_a_site_and_an_article(study, monkeypatch):
    monkeypatch.chdir(FIRST.parent)
    assert reproduce() == Tally(new=240)
    figures = study / "figures"
    (row,) = pd.read_csv(figures / "claims.csv").itertuples()
    assert row.claim.startswith("savings. ") and "95% interval" in row.evidence
    assert (figures / "article.pdf").read_bytes().startswith(b"%PDF")
    pages = " ".join(path.read_text("utf-8") for path in figures.rglob("*.html"))
    assert "Does it pay" in pages and not [w for w in ("Walker", "corecard") if w in pages]

    assert reproduce([], {"quick": True}) == Tally(new=30)
    assert (study / "results/quick/article.pdf").is_file()


def test_the_article_keeps_to_its_own_notebook_beside_a_copy(study):
    text = FIRST.read_text("utf-8").replace("runs = 40", "runs = 2").replace("500_000", "50")
    FIRST.write_text(text, "utf-8")
    copy = text.replace("01_single_active", "02_copy").replace("runs = 2", "runs = 3")
    FIRST.with_stem("02_copy").write_text(copy, "utf-8")
    with open("article/article.typ", "a") as file:
        file.write('#given(value("runs") == 2 and claim("savings").section.ends-with("active"))')
    reproduce()
    assert Path("figures/article.pdf").is_file() and len(claimed()) == 2


def test_no_file_is_replaced(study, capsys):
    Path("README.md").write_text("Mine")
    Path("study.toml").unlink()
    Path("test_study.py").unlink()
    Path("test_study.py").symlink_to("nowhere")
    new_study(study)
    assert Path("README.md").read_text() == "Mine" and not Path("nowhere").exists()
    assert Path("study.toml").is_file() and "Wrote 1 " in capsys.readouterr().out
    with pytest.raises(ValueError, match="belongs to cgplib"):
        new_study(folders.home())


def test_the_environment_installs_this_code_from_the_study_itself(study):
    (wheel,) = Path("vendor").iterdir()
    assert f"./{wheel.as_posix()}[" in Path("requirements.txt").read_text("utf-8")
    with zipfile.ZipFile(wheel) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    assert contents["cgplib/cli.py"] == Path(cli.__file__).read_bytes()
    texts = [*contents.values(), *(p.read_bytes() for p in study.rglob("*") if p.is_file())]
    assert not [t for t in texts for p in (study.parent, folders.PACKAGE) if bytes(p) in t]


def test_every_claim_of_every_study_is_kept_under_its_name(bare):
    made = [f"study.claim({name!r}, 'So.', {HOLDS})" for name in ("in words", 10, "2b", "first")]
    write("a/one", *made)
    write("a/two again", made[0])
    write("a/conclusions", f"study.claim(10, 'Overruled.', {HOLDS})")
    write("b/aside", made[1])
    Path("study.toml").write_text("[studies.b]\ndefault = false")
    reproduce()
    in_a = ["2b. So.", "10. Overruled.", "in words (one). So.", "first. So."]
    in_a = [["a", claim] for claim in (*in_a, "in words (two again). So.")]
    assert claimed() == in_a
    reproduce(["b"])
    assert claimed() == [*in_a, ["b", "10. So."]]


def test_a_renamed_notebook_is_named_anew_and_its_old_results_go_aside(bare):
    claim = f"study.claim(1, 'So.', {HOLDS})"
    write("a/old", claim)
    reproduce()
    Path("notebooks/a/old.ipynb").rename("notebooks/a/new.ipynb")
    with pytest.raises(ValueError, match=r"change 'a/old' to 'a/new'"):
        reproduce()
    write("a/new", claim)
    with pytest.raises(ValueError, match="results of a/old, but there is no such notebook"):
        reproduce()
    reproduce(replace=True)
    assert claimed() == [["a", "1. So."]] and Path("results/removed/a/runs/old.json").is_file()


def test_two_notebooks_cannot_write_the_same_table(bare, capsys):
    for name in ("a/one", "a/two"):
        write(name, "import pandas\nstudy.table(1, pandas.DataFrame({'x': [1]}))")
    with pytest.raises(NotebookError):
        reproduce()
    assert "a/one has written a/table_01.csv too" in capsys.readouterr().out


def test_the_article_gets_its_numbers_from_the_results_and_text_stays_text(bare, monkeypatch):
    table = f"pandas.DataFrame({{{MARKUP!r}: ['a|b\\\\', ''], 'n': [1234.5, 0.25]}})"
    write(
        "a/one",
        f"import pandas, numpy\nstudy.table('größe', {table}, {MARKUP!r})",
        f"study.quote(x=numpy.float64(0.5), tiny=1.5e-16, words=[{MARKUP!r}])",
        f"study.claim({MARKUP!r}, {MARKUP!r}, {HOLDS})",
    )
    Path("study.toml").write_text(f"title = '{MARKUP}'\nauthors = '{MARKUP}'", "utf-8")
    write_article(
        """#show: article\n#results-table("größe") #claims-table[All.]
        #metadata((value("x"), value("tiny"), value("one/words"), rows("größe").map(row => row.n),
          facts.tables.values().first().body)) <said>"""
    )
    said, compile = [], typst.compile
    monkeypatch.setattr(
        typst,
        "compile",
        lambda path, **o: (
            said.append(typst.query(path, "<said>", "value", True, **o)) or compile(path, **o)
        ),
    )
    reproduce()
    shown = [["a|b\\", "1,234"], ["", "0.250"]]
    assert list(map(json.loads, said)) == [[0.5, 1.5e-16, [MARKUP], [1234.5, 0.25], shown]]
    assert "<b>&" not in Path("figures/index.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n#nonsense", r"\(article.typ, line 3\): unknown variable: nonsense"),
        ('#claim("slow")', r"line 2\).* no claim named 'slow'; choose from a/fast"),
        ("#given(false)", "no longer bear out"),
    ],
)
def test_a_broken_article_is_named_and_costs_neither_results_nor_site(bare, text, cause):
    write("a/one", f"study.claim('fast', 'So.', {HOLDS})")
    write_article(text)
    with pytest.raises(ArticleError, match=cause):
        reproduce()
    assert Path("figures/index.html").is_file() and len(claimed()) == 1
    write_article("Mended.")
    site.build(Path("figures"))
    assert "article.pdf" in Path("figures/index.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("titel = 'a'", "did you mean 'title'"),
        ("title = 3", "title must be text"),
        ("title = a", "line 1"),
        ("[studies.a]\ndefault = 'no'", "default must be true or false"),
        ("studies = {a = 1}", "a must be a table"),
        ("plugin = 'nowhere:Mine'", "nowhere"),
    ],
)
def test_a_bad_declaration_is_refused_with_its_cause(tmp_path, monkeypatch, text, cause):
    monkeypatch.chdir(tmp_path)
    Path("study.toml").write_text(text)
    with pytest.raises(ValueError, match=f"cannot read .*study.toml: .*{cause}"):
        declaration.read()


def test_a_copy_of_one_of_our_notebooks_keeps_our_records_inside_a_study(study):
    ours = Study("walker_miller/06_parity")
    runs = ours.repeat(("parity", 3, "CGP"), cgp.problems.even_parity(3), cgp.CGP(nodes=50))
    assert ours.confirmed and runs.seconds.isna().all()
    assert type(Study("mutation/01_single_active")) is Study


def test_the_runner_knows_neither_paper():
    graph = grimp.build_graph("cgplib", cache_dir=None)
    doors = {f"cgplib.papers.{name}" for name in ("reproduce", "study", "new")}
    runner = doors.union(*map(graph.find_upstream_modules, doors))
    assert "cgplib.papers.site.contents" in runner
    assert not [name for name in runner if "replication" in name]
    own = [Path(import_module(name).__file__) for name in runner if ".papers." in name]
    for path in (*own, article.LIBRARY, *site.building.TEMPLATES.iterdir()):
        assert not re.search("walker|miller|wilson|banzhaf", path.read_text("utf-8"), re.I), path
