"""The results site: its links, its words, and (slowly, in a browser) its size on a screen."""

import math
import re
import shutil
from dataclasses import astuple
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from cgplib import cli
from cgplib.papers import site
from cgplib.papers.results import Results
from cgplib.papers.site import forest, prose
from cgplib.papers.tables import Table
from cgplib.writing import write_whole

ROOT = Path(__file__).parents[2]
SECTION = "walker_miller/06_parity"
MARKUP = '"><marquee>&amp;' + "long" * 40
PART = {"label": "6 bits", "verdict": "reproduced", "null": 1, "matters": 0.5, "scale": "log"}
PART |= {"estimate": 0.25, "low": 0.125, "high": 0.5, "published": None}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.path, self.tags, self.text = path, [], ""
        self.feed(path.read_text("utf-8"))
        self.ids = {attributes.get("id") for _, attributes in self.tags}

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def addresses(self, hidden=None):
        shown = (each for _, each in self.tags if not hidden or each.get("class") != hidden)
        return [each[name] for each in shown for name in ("href", "src") if name in each]


def dead_ends(folder, hidden="unless-built"):
    pages, dead = {path: Page(path) for path in folder.rglob("*.html")}, set()
    for page in pages.values():
        for address in page.addresses(hidden):
            scheme, _, path, _, anchor = urlsplit(address)
            target = (page.path.parent / unquote(path or page.path.name)).resolve()
            lacks_anchor = anchor and target in pages and unquote(anchor) not in pages[target].ids
            if not scheme and (not target.exists() or lacks_anchor):
                dead.add(address)
    return dead


def copy_checkout(target):
    for name in ("figures", "notebooks", "docs"):
        shutil.copytree(ROOT / name, target / name)
    shutil.rmtree(target / "figures/notebooks", ignore_errors=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CGPLIB_HOME", str(target))
        return site.build(target / "figures").parent


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    """The site of the committed results, built in a copy of the checkout."""
    return copy_checkout(tmp_path_factory.mktemp("checkout"))


@pytest.fixture
def awkward(home):
    """Results with other settings, and markup wherever a user can put text."""
    part = PART | {"label": MARKUP, "low": None}
    claim = dict.fromkeys(["claim", "test", "title", "source", "robustness"], MARKUP)
    claim |= {"evidence": [MARKUP], "verdict": "partly reproduced", "parts": [part] * 40}
    claim["readings"] = {MARKUP: {"verdict": "not reproduced", "parts": [part]}}
    table = {"title": "Table IV", "caption": MARKUP, "files": ["walker_miller/table_04.csv"]}
    table["html"] = Table(pd.DataFrame({MARKUP: [MARKUP]}), "").html()
    results = Results(SECTION, exhibits={"table_04 table": table}, claims={"1": claim})
    results.overrides, results.machine = {"name": MARKUP}, {"Processor": MARKUP}
    write_whole(home / "out" / results.path, results.text())
    for folder, words in ((home, "stored"), (home / "out", "executed")):
        outputs = [
            new_output("stream", name="stdout", text=f"{words} {MARKUP}"),
            new_output("display_data", {"text/markdown": MARKUP}),
            new_output("display_data", {"text/plain": "<widget: an editor>"}),
        ]
        links = (
            "[next](07_adder.ipynb#The-sum) [lost](lost.ipynb) ![far](https://example.org/a.png)"
        )
        cells = [new_markdown_cell(f"# {MARKUP}\n{links}"), new_code_cell(MARKUP, outputs=outputs)]
        write_whole(
            folder / f"notebooks/{SECTION}.ipynb", nbformat.writes(new_notebook(cells=cells))
        )
    adder = nbformat.writes(new_notebook(cells=[new_markdown_cell("## The sum")]))
    write_whole(home / "notebooks/walker_miller/07_adder.ipynb", adder)
    return site.build(home / "out").parent


def test_every_link_leads_somewhere(committed):
    assert dead_ends(committed) == set()


def test_no_link_between_notebooks_is_lost(committed):
    for source in (committed.parent / "notebooks").rglob("[!.]*.ipynb"):
        if ".ipynb_checkpoints" not in source.parts:
            page = Page(committed / source.relative_to(committed.parent).with_suffix(".html"))
            assert all("href" in attributes for tag, attributes in page.tags if tag == "a"), source


def test_nothing_is_fetched_from_a_network_and_no_script_runs(committed):
    for page in map(Page, committed.rglob("*.html")):
        for tag, attributes in page.tags:
            assert tag not in ("script", "iframe")
            assert tag == "a" or not any("//" in (value or "") for value in attributes.values())
    assert not re.search(r"url\(|@import", (committed / "site/site.css").read_text("utf-8"))


def test_every_numbered_exhibit_is_two_clicks_from_the_front_with_its_files(committed):
    assert "site/exhibits.html" in Page(committed / "index.html").addresses()
    index = (committed / "site/exhibits.html").read_text("utf-8")
    for results in Results.read_all(committed):
        for exhibit in filter(lambda each: each["title"], results.exhibits.values()):
            anchor = Path(exhibit["files"][0]).stem
            assert f'{results.section}.html#{anchor}">{exhibit["title"]}<' in index
            addresses = Page(committed / f"site/{results.section}.html").addresses()
            assert {f"../../{name}" for name in exhibit["files"]} <= set(addresses)


def test_figures_are_reused_and_the_folder_stays_small(committed):
    page = Page(committed / "notebooks/walker_miller/05_method.html")
    assert "../../walker_miller/figure_08.png" in page.addresses()
    assert sum(path.stat().st_size for path in committed.rglob("*")) < 25_000_000
    assert "not the full results" not in page.text and "math" in dict(page.tags)


def test_a_clone_elsewhere_has_the_same_pages_and_no_dead_end(committed, tmp_path):
    clone = copy_checkout(tmp_path)
    for path in (clone / "index.html", *clone.glob("site/**/*.html")):
        assert path.read_bytes() == (committed / path.relative_to(clone)).read_bytes()
    shutil.rmtree(clone / "notebooks")
    assert all(each.endswith("built.css") for each in dead_ends(clone, hidden="if-built"))


def test_text_stays_text(awkward):
    pages = [Page(path) for path in awkward.rglob("*.html")]
    assert not [page.path for page in pages if "marquee" in dict(page.tags)]
    assert all("not the full results" in page.text for page in pages)
    for name in ("index", "site/claims", "site/provenance", f"site/{SECTION}"):
        assert MARKUP in Page(awkward / f"{name}.html").text


def test_pages_come_from_the_executed_notebooks_or_say_that_they_do_not(awkward):
    page = Page(awkward / f"notebooks/{SECTION}.html")
    assert f"executed {MARKUP}" in page.text and "stored" not in page.text
    assert "This widget needs Jupyter: an editor." in page.text
    assert "07_adder.html#The-sum" in page.addresses() and "img" not in dict(page.tags)
    assert "not those of this run" in Page(awkward / "notebooks/walker_miller/07_adder.html").text
    assert dead_ends(awkward) == set()


def test_outdated_pages_go_and_a_users_files_stay(awkward, home):
    mine = awkward / "notebooks/walker_miller/mine.html"
    mine.write_text("Mine")
    (home / "notebooks/walker_miller/07_adder.ipynb").write_text("damaged")
    site.build(awkward)
    assert mine.exists() and not mine.with_name("07_adder.html").exists()
    assert dead_ends(awkward) == set()


def test_results_of_the_first_release_give_a_site(tmp_path, capsys):
    shutil.copytree(Path(__file__).with_name("first_release"), tmp_path / "old")
    cli.app(["site", str(tmp_path / "old")], standalone_mode=False)
    assert capsys.readouterr().out == f"Open {tmp_path / 'old/index.html'}\n"
    assert "notebooks have not been run" in Page(tmp_path / "old/index.html").text
    assert "Table IV" in Page(tmp_path / f"old/site/{SECTION}.html").text
    assert dead_ends(tmp_path / "old") == set()


def test_a_folder_without_results_is_refused_and_left_alone(tmp_path):
    with pytest.raises(ValueError, match="there are no results in"):
        site.build(tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "units"),
    [
        ({}, (1, 3, 2)),  # Smaller is what is claimed, so smaller is to the right.
        ({"matters": 2}, (-3, -1, -2)),
        ({"scale": "linear"}, (1, 1.75, 1.5)),
        ({"low": None}, (1, math.inf, 2)),
        ({"low": 0, "high": None, "estimate": None}, (-math.inf, math.inf, None)),
        ({"low": 2**-30, "high": 2**-10, "estimate": 2**-20}, (10, 30, None)),
    ],
)
def test_an_effect_is_placed_in_units_of_what_matters(change, units):
    low, high, _ = units
    places = [None if each is None else forest.place(each) for each in units]
    arrows = (low < forest.LEFT, high > forest.RIGHT)
    assert astuple(forest.mark(PART | change)) == (*places, None, *arrows)


def test_an_effect_without_a_threshold_is_not_drawn():
    assert forest.mark(PART | {"matters": 1}) is forest.mark(PART | {"matters": None}) is None


def test_formulas_become_mathml_or_stay_tex():
    assert "<mfrac>" in prose.markdown(r"$$\frac{1}{2}$$", str)
    assert "<b>" not in prose.markdown(r"$\text{<b>} < 1$", str)
    assert "<code>x^1^2</code>" in prose.markdown("$x^1^2$", str)


@pytest.fixture
def tab(chromium):
    """A browser without a network."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page(offline=True)


@pytest.mark.slow
@pytest.mark.browser
@pytest.mark.parametrize(("width", "height"), [(390, 900), (1280, 720)])
def test_no_page_scrolls_sideways_and_the_front_is_one_screen(
    tab, committed, awkward, width, height
):
    failed = []
    tab.on("requestfailed", lambda request: failed.append(request.url))
    tab.set_viewport_size({"width": width, "height": height})
    for path in (*committed.rglob("*.html"), *awkward.rglob("*.html")):
        tab.goto(path.as_uri())
        tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert tab.evaluate("document.documentElement.scrollWidth") <= width, path
    tab.goto((committed / "index.html").as_uri())
    assert tab.evaluate("document.documentElement.scrollHeight") <= height
    assert failed == []


@pytest.mark.slow
@pytest.mark.browser
def test_links_to_notebooks_follow_whether_their_pages_are_built(tab, tmp_path):
    clone = copy_checkout(tmp_path)
    for built, suffix in ((True, "html"), (False, "ipynb")):
        tab.goto((clone / "site/notebooks.html").as_uri())
        link = tab.get_by_role("link", name="Even parity")
        assert link.get_attribute("href").endswith(f"notebooks/{SECTION}.{suffix}")
        assert tab.get_by_text("cgplib site").is_visible() != built
        shutil.rmtree(clone / "notebooks", ignore_errors=True)
