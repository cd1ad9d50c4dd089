"""The widgets as a student meets them: in JupyterLab, on loopback, in a real headless Chromium.

Screenshots are left in the test's temporary folder; `--basetemp DIR` chooses where that is.
"""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

pytestmark = [pytest.mark.browser, pytest.mark.slow]
CLASSROOM = Path(__file__).parents[1] / "notebooks" / "classroom"
PATIENCE = 300_000  # milliseconds: nothing may be compiled yet
expect.set_options(timeout=60_000)
WIDGETS = {
    "editor": "cgp.widgets.editor(cgp.problems.multiplier(2))",
    "live": "cgp.widgets.live(cgp.problems.multiplier(2), cgp.CGP(nodes=30))",
    "endless": "cgp.widgets.live(cgp.problems.even_parity(3, ['and']))",
    "workbench": "cgp.widgets.workbench(cgp.problems.even_parity(3))",
    "lgp": "cgp.widgets.lgp(cgp.problems.polynomial(5))",
    "dcg": "cgp.widgets.dcg(cgp.problems.polynomial(5))",
    "compare": "cgp.widgets.compare('parity')",
    "large": "cgp.widgets.editor(cgp.problems.adder(3), cgp.CGP(50))",
    "lawn": "lawn = cgp.problems.lawnmower(64)\nrun = cgp.evolve(lawn, cgp.CGP(20), seed=1)\n"
    "cgp.widgets.editor(lawn, run.genotype)",
    "curve": "cgp.widgets.live(cgp.problems.polynomial(5))",
}
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # cells out of view stay in the page
    "apputils-extension/notification": {"fetchNews": "false"},
}
THREADS = "import threading\n[t for t in threading.enumerate() if t.name == 'cgplib widget']"

# A plot is a bitmap whose labels are all 14 units high.
SMALLEST_LABEL = """widget => Math.min(...[...widget.querySelectorAll("svg text, svg image")].map(
    label => parseFloat(getComputedStyle(label).fontSize) * label.getScreenCTM().d))"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory, chromium):
    """A folder, and a function that opens one of its notebooks and perhaps runs all its cells."""
    home, token = tmp_path_factory.mktemp("lab"), secrets.token_hex()
    folder = home / "notebooks"
    folder.mkdir()
    for plugin, setting in SETTINGS.items():
        path = home / f"settings/@jupyterlab/{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(setting))
    private = {
        **dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"], home),
        "JUPYTERLAB_SETTINGS_DIR": home / "settings",
        "JUPYTERLAB_WORKSPACES_DIR": home / "workspaces",
        "JUPYTER_TOKEN": token,
    }
    options = (
        "--no-browser --allow-root --ip=127.0.0.1 --port=0 --expose-app-in-browser "
        "--LabApp.news_url=None --LabApp.extension_manager=readonly --log-level=ERROR "
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"
    )
    command = [sys.executable, "-m", "jupyterlab", *options.split()]
    server = subprocess.Popen(command, cwd=folder, env=os.environ | private)
    try:
        deadline = time.monotonic() + 120
        while not (found := [path for path in home.glob("jpserver-*.json") if path.read_text()]):
            assert server.poll() is None and time.monotonic() < deadline
            time.sleep(0.1)
        port = json.loads(found[0].read_text())["port"]
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium)

            def run(name, run_cells=True):
                page = browser.new_page(viewport={"width": 1280, "height": 720})
                page.set_default_timeout(PATIENCE)
                workspace = f"http://127.0.0.1:{port}/lab/workspaces/{len(browser.contexts)}"
                page.goto(f"{workspace}/tree/{name}?token={token}")
                session = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session"
                page.wait_for_function(f"{session}?.kernel?.status == 'idle'")
                if run_cells:
                    command_of_lab(page, "notebook:run-all-cells")
                expect(page.locator(".jp-OutputArea", has_text="Traceback")).to_have_count(0)
                return page

            yield folder, run
            browser.close()
    finally:
        server.terminate()
        server.wait(30)


@pytest.fixture(scope="module")
def page(lab):
    folder, run = lab
    # The file browser stays open, which leaves the least room.
    return run(write(folder / "widgets.ipynb", *WIDGETS.values(), THREADS))


def write(path, *sources):
    cells = map(nbformat.v4.new_code_cell, ["import cgplib as cgp", *sources])
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(nbformat.v4.new_notebook(cells=[*cells], metadata={"kernelspec": kernel}), path)
    return path.name


def command_of_lab(page, name):
    page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)


def run_cell(page, index):
    page.evaluate("k => { jupyterapp.shell.currentWidget.content.activeCellIndex = k }", index)
    command_of_lab(page, "notebook:run-cell")


class Widget:
    def __init__(self, element):
        self.element, self.page = element, element.page
        self.message = element.locator(".cgplib-message")

    @classmethod
    def named(cls, page, name):
        return cls(
            page.locator(".jp-CodeCell").nth(1 + list(WIDGETS).index(name)).locator(".cgplib")
        )

    def pane(self, title):
        return self.element.locator("section", has=self.page.get_by_label(title, exact=True))

    def spot(self, title, address, gene=""):
        return self.pane(title).locator(f'[data-address="{address}"][data-gene="{gene}"]')

    def has_chosen(self, gene):
        expect(self.element.locator("select").first.locator(":checked")).to_have_text(gene)

    def shows(self, text):
        expect(self.element.locator(".cgplib-screen")).to_contain_text(text)

    def press(self, text):
        self.element.get_by_role("button", name=text, exact=True).click()

    def says(self, pattern):
        expect(self.message).to_contain_text(re.compile(pattern))

    def slide(self, label, key):
        slider = self.element.locator(".widget-slider", has_text=label)
        slider.locator(".noUi-handle").press(key)
        return slider.locator(".widget-readout")

    def edit_a_gene(self):
        """Choose the first gene's next value, and see it in the picture."""
        values, picture = self.element.locator("select").nth(1), self.element.locator("svg").first
        drawn = picture.text_content()
        index = values.evaluate("select => (select.selectedIndex + 1) % select.length")
        values.select_option(index=index)
        self.says("Silent|Neutral|Better|Worse")
        expect(picture).not_to_have_js_property("textContent", drawn)

    def fits_the_screen(self, path):
        cell = self.element.locator("xpath=ancestor::*[contains(@class, 'jp-CodeCell')]")
        cell.evaluate("cell => cell.scrollIntoView({block: 'start'})")
        self.element.evaluate("widget => widget.scrollIntoView({block: 'nearest'})")
        self.page.screenshot(path=path)
        expect(self.element).to_be_in_viewport(ratio=0.99)
        expect(self.element.locator(".cgplib-error")).to_be_hidden()
        assert self.element.evaluate("widget => widget.scrollWidth <= widget.clientWidth")
        assert self.element.evaluate(SMALLEST_LABEL) >= 11


@pytest.fixture(scope="module")
def lesson(lab):
    folder, run = lab
    shutil.copytree(CLASSROOM, folder / "classroom")
    lessons = sorted(CLASSROOM.glob("*.ipynb"))
    lesson = next(path for path in lessons if "widgets.editor(" in path.read_text("utf-8"))
    return run(f"classroom/{lesson.name}")


def test_a_lesson_runs_and_its_genes_can_be_edited(lesson):
    editor = Widget(lesson.locator(".cgplib", has_text="Decode").first)
    editor.edit_a_gene()
    editor.press("Undo")
    editor.says("^Error")


def test_editor(page, tmp_path):
    editor = Widget.named(page, "editor")
    editor.edit_a_gene()
    editor.fits_the_screen(tmp_path / "editor.png")
    editor.element.locator("select").first.select_option(label="output p3")
    values = editor.element.locator("select").nth(1)
    expect(values).to_contain_text("0: a1")  # the new choices arrive first, and then the value
    expect(values.locator("option:checked")).to_have_text(re.compile(r"^([4-9]|1\d):"))
    values.select_option(label="0: a1")
    editor.press("Undo")
    editor.press("Undo")
    editor.says("^Error 22. Undone: node 4, function")
    editor.slide("Decode", "ArrowRight")
    editor.says("Step 1 of .* p3 reads")
    editor.slide("Decode", "Home")


def test_pointing_lights_both_ways_and_a_click_selects(page, tmp_path):
    editor, lit = Widget.named(page, "editor"), re.compile("lit")
    gene, node = editor.spot("Genotype", 8, "2"), editor.spot("Phenotype", 8)
    gene.click()
    editor.has_chosen("node 8, input 2")
    editor.spot("Genotype", 6, "1").hover()
    expect(editor.spot("Phenotype", 6)).to_have_class(lit)
    expect(editor.spot("Phenotype", 6, "1")).to_have_class(re.compile("pointed"))  # its wire
    expect(node).not_to_have_class(lit)
    page.screenshot(path=tmp_path / "pointing.png")
    node.hover()
    expect(gene).to_have_class(lit)
    node.click()
    editor.has_chosen("node 8, function")


def test_the_keyboard_alone_selects_a_gene(page, tmp_path):
    editor = Widget.named(page, "editor")
    editor.spot("Genotype", 4, "0").click()
    editor.has_chosen("node 4, function")
    editor.element.locator(".noUi-handle").focus()
    for key in ["Tab", "Tab", *["ArrowRight"] * 4, "Enter"]:  # past the slider's readout
        page.keyboard.press(key)
    editor.has_chosen("node 5, input 1")
    expect(editor.spot("Genotype", 5, "1")).to_have_class(re.compile("chosen"))
    expect(page.locator(":focus")).to_have_css("outline-width", "3px")
    for key in [*["Tab"] * 5, "ArrowRight", "Enter"]:  # past the zoom buttons, into the graph
        page.keyboard.press(key)
    expect(editor.spot("Genotype", 5, "1")).not_to_have_class(re.compile("chosen"))
    page.screenshot(path=tmp_path / "keyboard.png")


def test_a_large_graph_zooms_and_pans(page, tmp_path):
    editor = Widget.named(page, "large")
    editor.fits_the_screen(tmp_path / "large.png")
    pane = editor.pane("Phenotype")
    view, graph = pane.get_by_role("application"), pane.locator("svg")
    first, room = graph.bounding_box(), view.bounding_box()
    assert first["width"] > room["width"]
    pane.get_by_role("button", name="Fit").click()
    assert all(graph.bounding_box()[side] <= room[side] for side in ("width", "height"))
    view.press("0")
    pane.get_by_role("button", name="Zoom in").click()
    view.press("+")
    view.hover()
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    page.wait_for_timeout(300)
    zoomed = graph.bounding_box()
    assert zoomed["width"] == pytest.approx(first["width"] * 1.25**3, rel=0.01)
    page.mouse.down()
    page.mouse.move(room["x"] + room["width"] / 2 - 50, room["y"] + room["height"] / 2, steps=3)
    page.mouse.up()
    assert graph.bounding_box()["x"] == pytest.approx(zoomed["x"] - 50, abs=3)
    view.press("Shift+ArrowLeft")
    assert graph.bounding_box()["x"] == pytest.approx(zoomed["x"] + 10, abs=3)
    editor.has_chosen("node 7, function")  # a drag is no click
    before = graph.evaluate(zoom := "svg => svg.getScreenCTM().a")
    editor.edit_a_gene()
    assert graph.evaluate(zoom) == pytest.approx(before, rel=0.01)  # an edit keeps the zoom
    view.press("0")
    view.press("e")
    editor.fits_the_screen(tmp_path / "enlarged.png")


def test_a_solved_lawn_has_no_error(page, tmp_path):
    editor = Widget.named(page, "lawn")
    editor.says(r"^Error 0\.")
    editor.fits_the_screen(tmp_path / "lawn.png")


def test_play_stop_and_speed(page):
    live = Widget.named(page, "endless")
    live.press("Step")
    live.says("Stopped: generation 1, 9 evaluations")
    live.press("Play")
    live.says("Running")
    expect(live.slide("Generations a second", "End")).to_have_text("max")
    live.says(r"Running: generation \d+,\d{3},\d{3}")
    live.press("Stop")
    live.says("Stopped")
    stopped = live.message.inner_text()
    page.wait_for_timeout(500)
    assert live.message.inner_text() == stopped
    live.press("Reset")
    live.says("Ready: generation 0")


def test_stop_does_not_wait_for_another_cell(lab):
    folder, run = lab
    busy = "import pathlib, time\nwhile not pathlib.Path('done').exists(): time.sleep(0.1)"
    page = run(write(folder / "busy.ipynb", WIDGETS["endless"], ""))
    live, cell = Widget(page.locator(".cgplib")), page.locator(".jp-CodeCell").last
    live.press("Play")
    live.says("Running")
    cell.locator(".cm-content").fill(busy)
    page.keyboard.press("Control+Enter")
    expect(cell.locator(".jp-InputPrompt")).to_contain_text("*")
    live.press("Stop")
    live.says("Stopped")
    expect(cell.locator(".jp-InputPrompt")).to_contain_text("*")
    (folder / "done").touch()
    page.close()


def test_running_the_cell_again_leaves_no_thread(page):
    live, threads = Widget.named(page, "endless"), page.locator(".jp-OutputArea-output").last
    live.press("Play")
    live.says("Running")
    run_cell(page, 1 + len(WIDGETS))
    expect(threads).to_contain_text("cgplib widget")
    run_cell(page, 1 + list(WIDGETS).index("endless"))
    live.says("Ready")
    run_cell(page, 1 + len(WIDGETS))
    expect(threads).to_have_text("[]")


def test_live_evolution_solves(page, tmp_path):
    live = Widget.named(page, "live")
    live.slide("Generations a second", "End")
    live.press("Play")
    live.says("Solved")
    live.shows("0 of 64 output bits wrong")
    live.fits_the_screen(tmp_path / "live.png")
    curve = Widget.named(page, "curve")
    curve.press("Step")
    curve.says("generation 1,")
    curve.fits_the_screen(tmp_path / "curve.png")


def test_workbench(page, tmp_path):
    workbench = Widget.named(page, "workbench")
    workbench.press("Compress")
    workbench.says("Compress. Silent")
    workbench.shows("used 1×")
    workbench.press("Module mutation")
    workbench.says("Module mutation")
    workbench.fits_the_screen(tmp_path / "workbench.png")
    workbench.press("Expand")
    workbench.says("Expand. Silent")
    workbench.press("Expand")
    workbench.says("Expand needs")
    workbench.press("Undo")
    workbench.says("Undone: Expand")
    workbench.shows("used 1×")


def test_lgp_and_dcg(page, tmp_path):
    lgp, dcg = Widget.named(page, "lgp"), Widget.named(page, "dcg")
    lgp.pane("Bits and listing").locator('[data-gene="bit 17"]').click()
    lgp.has_chosen("bit 17")
    lgp.edit_a_gene()
    lgp.fits_the_screen(tmp_path / "lgp.png")
    dcg.slide("Pass", "End")
    dcg.says("After pass 5 of 5")
    dcg.fits_the_screen(tmp_path / "dcg.png")


def test_comparison(page, tmp_path):
    compare = Widget.named(page, "compare")
    expect(compare.slide("Runs", "ArrowLeft")).to_have_text("20")
    compare.says("settings have changed")
    compare.shows("No run has finished")
    compare.press("Run")
    compare.says("Finished 20 runs")
    compare.shows("published 30,589")
    compare.fits_the_screen(tmp_path / "compare.png")
    expect(compare.element.locator("pre")).to_contain_text("cgp.CGP(nodes=50), runs=20, seed=1")


def test_the_dark_theme(page, tmp_path):
    theme = "theme => jupyterapp.commands.execute('apputils:change-theme', {theme})"
    page.evaluate(theme, "JupyterLab Dark")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)
    for name in ("editor", "live", "workbench", "lgp", "dcg", "compare"):
        Widget.named(page, name).fits_the_screen(tmp_path / f"{name}.png")


def test_a_saved_lesson_shows_pictures_without_its_kernel(lab, lesson, tmp_path):
    folder, run = lab
    name = lesson.evaluate("jupyterapp.shell.currentWidget.context.path")
    widgets = lesson.locator(".cgplib").count()
    lesson.evaluate("jupyterapp.shell.currentWidget.context.save()")
    shutil.copy(folder / name, folder / "reopened.ipynb")  # which has no kernel of its own yet
    page = run("reopened.ipynb", run_cells=False)
    pictures = page.locator(".jp-CodeCell", has_text="cgp.widgets.").locator(".jp-RenderedImage")
    expect(pictures).to_have_count(widgets)
    expect(page.get_by_text(re.compile("model not found|Loading widget"))).to_have_count(0)
    pictures.first.scroll_into_view_if_needed()
    page.screenshot(path=tmp_path / "reopened.png")
