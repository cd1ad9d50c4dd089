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
WIDGETS = {
    "editor": "cgp.widgets.editor(cgp.problems.multiplier(2))",
    "live": "cgp.widgets.live(cgp.problems.multiplier(2), cgp.CGP(nodes=30))",
    "endless": "cgp.widgets.live(cgp.problems.even_parity(3, ['and']))",
    "workbench": "cgp.widgets.workbench(cgp.problems.even_parity(3))",
    "lgp": "cgp.widgets.lgp(cgp.problems.polynomial(5))",
    "dcg": "cgp.widgets.dcg(cgp.problems.polynomial(5))",
    "compare": "cgp.widgets.compare('parity')",
}
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # cells out of view stay in the page
    "apputils-extension/notification": {"fetchNews": "false"},
}
THREADS = "import threading\n[t for t in threading.enumerate() if t.name == 'cgplib widget']"


@pytest.fixture(scope="module")
def lab(tmp_path_factory, chromium):
    """A folder, and a function that opens one of its notebooks and runs all its cells."""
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

            def run(name):
                page = browser.new_page(viewport={"width": 1280, "height": 720})
                page.set_default_timeout(PATIENCE)
                workspace = f"http://127.0.0.1:{port}/lab/workspaces/{len(browser.contexts)}"
                page.goto(f"{workspace}/tree/{name}?token={token}")
                session = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session"
                page.wait_for_function(f"{session}?.kernel?.status == 'idle'")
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
    cells = map(nbformat.v4.new_code_cell, ["import cgplib as cgp", *WIDGETS.values(), THREADS])
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=list(cells), metadata={"kernelspec": kernel})
    nbformat.write(notebook, folder / "widgets.ipynb")
    page = run("widgets.ipynb")
    command_of_lab(page, "application:toggle-left-area")
    return page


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

    def press(self, text):
        self.element.get_by_role("button", name=text, exact=True).click()

    def says(self, pattern):
        expect(self.message).to_contain_text(re.compile(pattern), timeout=60_000)

    def slide(self, label, key):
        slider = self.element.locator(".widget-slider", has_text=label)
        slider.locator(".noUi-handle").press(key)
        return slider.locator(".widget-readout")

    def edit_a_gene(self):
        """Choose the first gene's next value, and see it in the picture."""
        values, picture = self.element.locator("select").nth(1), self.element.locator("svg")
        drawn = picture.inner_html()
        index = values.evaluate("select => (select.selectedIndex + 1) % select.length")
        values.select_option(index=index)
        self.says("Silent|Neutral|Better|Worse")
        assert picture.inner_html() != drawn

    def fits_the_screen(self, path):
        cell = self.element.locator("xpath=ancestor::*[contains(@class, 'jp-CodeCell')]")
        cell.evaluate("cell => cell.scrollIntoView({block: 'start'})")
        self.element.evaluate("widget => widget.scrollIntoView({block: 'nearest'})")
        self.page.screenshot(path=path)
        expect(self.element).to_be_in_viewport(ratio=0.99)
        expect(self.element.locator(".cgplib-error")).to_be_hidden()
        assert self.element.evaluate("widget => widget.scrollWidth <= widget.clientWidth")


def test_a_lesson_runs_and_its_genes_can_be_edited(lab):
    folder, run = lab
    shutil.copytree(CLASSROOM, folder / "classroom")
    lessons = sorted(CLASSROOM.glob("*.ipynb"))
    lesson = next(path for path in lessons if "widgets.editor(" in path.read_text("utf-8"))
    page = run(f"classroom/{lesson.name}")
    editor = Widget(page.locator(".cgplib", has_text="Decode").first)
    editor.edit_a_gene()
    editor.press("Undo")
    editor.says("^Error")


def test_editor(page, tmp_path):
    editor = Widget.named(page, "editor")
    editor.edit_a_gene()
    editor.fits_the_screen(tmp_path / "editor.png")
    editor.element.locator("select").first.select_option(label="output p3")
    editor.element.locator("select").nth(1).select_option(label="0: a1")
    editor.press("Undo")
    editor.press("Undo")
    editor.says("^Error")
    editor.slide("Decode", "ArrowRight")
    editor.says("Step 1 of .* p3 reads")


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
    expect(live.element.locator("svg")).to_contain_text("0 of 64 output bits wrong")
    live.fits_the_screen(tmp_path / "live.png")


def test_workbench(page, tmp_path):
    workbench = Widget.named(page, "workbench")
    workbench.press("Compress")
    workbench.says("Compress. Silent")
    expect(workbench.element.locator("svg")).to_contain_text("used 1×")
    workbench.press("Module mutation")
    workbench.says("Module mutation")
    workbench.fits_the_screen(tmp_path / "workbench.png")


def test_lgp_and_dcg(page, tmp_path):
    lgp, dcg = Widget.named(page, "lgp"), Widget.named(page, "dcg")
    lgp.edit_a_gene()
    lgp.fits_the_screen(tmp_path / "lgp.png")
    dcg.slide("Pass", "End")
    dcg.says("After pass 5 of 5")
    dcg.fits_the_screen(tmp_path / "dcg.png")


def test_comparison(page, tmp_path):
    compare = Widget.named(page, "compare")
    expect(compare.slide("Runs", "ArrowLeft")).to_have_text("20")
    compare.says("settings have changed")
    compare.press("Run")
    compare.says("Finished 20 runs")
    expect(compare.element.locator("svg")).to_contain_text("published 30,589")
    compare.fits_the_screen(tmp_path / "compare.png")
