"""Drive the JupyterLab that `msgcourse start` launches, from a test or from a script:

with open_course(folder, language="zh") as lab:
    lab.open("zh/06_trimming.ipynb")
    lab.run_all()
    lab.screenshot_pages("shots/06")
"""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, urlsplit

from playwright.sync_api import expect, sync_playwright

from helpers.workspace.lab import configure_lab

MSGCOURSE = (sys.executable, "-P", "-m", "helpers.cli")
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
PATIENCE_MS = 180_000
ADDRESS = re.compile(r"http://\S+token=\w+")
SETTINGS = {
    "MSGCOURSE_OFFLINE": "1",
    "MSGCOURSE_PROGRESS": "",
    # Has the page publish `jupyterapp`, whose commands are the same in every language.
    "JUPYTER_CONFIG_PATH": str(Path(__file__).with_name("jupyter")),
}

expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def started(workspace, *options, command=MSGCOURSE, env=None, cwd=None):
    """Run `start`, and give the address that it prints."""
    with subprocess.Popen(
        [*command, "start", "--no-browser", "--dir", str(workspace), *options],
        env={**os.environ, **SETTINGS, **(env or {})},
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        try:
            address = next(filter(None, map(ADDRESS.search, process.stdout)), None)
            assert address, "`start` ended without printing an address"
            yield address[0]
        finally:
            process.terminate()
            process.communicate()


@contextmanager
def chromium():
    """The Chromium on PATH, or else the one that `playwright install chromium` fetched."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=next(filter(None, map(shutil.which, BROWSERS)), None),
            args=["--disable-background-networking", "--disable-component-update"],
        )
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def open_course(workspace, language="en", width=1280, height=1000):
    with started(workspace, "--lang", language, "--port", "0") as address, chromium() as browser:
        page = browser.new_page(viewport={"width": width, "height": height})
        yield Lab(page, address, Path(workspace))


class Lab:
    """One JupyterLab tab. `page` is Playwright's, for anything that is not here."""

    def __init__(self, page, address, workspace):
        self.page, self.address, self.workspace = page, address, workspace
        self.outside_requests = []  # Each is blocked, and listed here.
        page.set_default_timeout(PATIENCE_MS)
        origin = re.escape(urlsplit(address).netloc)
        page.route(re.compile(rf"^https?://(?!{origin}/)"), self._block)
        page.on("dialog", lambda dialog: dialog.accept())

    def _block(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()

    @property
    def notebook(self):
        return self._panel().locator(".jp-Notebook")

    def _panel(self):
        current = self.page.evaluate("jupyterapp.shell.currentWidget.id")
        return self.page.locator(f'[id="{current}"]')

    def command(self, name, **arguments):
        """Run a JupyterLab command, such as "docmanager:save", to its end."""
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def open(self, path=None):
        """Open a notebook by its path in the workspace, or the one that `start` chose."""
        if self.page.url == "about:blank":
            home = re.sub(r"/tree/[^?]*", f"/tree/{quote(path)}", self.address) if path else None
            self.page.goto(home or self.address)
            self.wait_for_app()
        elif path:
            self.command("docmanager:open", path=path)
        self.page.wait_for_function(
            """path => {
                const context = jupyterapp.shell.currentWidget?.context
                return context?.isReady && (!path || context.path === path)
                    && context.sessionContext.session?.kernel?.status === "idle"
            }""",
            arg=path,
        )

    def wait_for_app(self):
        self.page.wait_for_function("window.jupyterapp?.restored.then(() => true)")
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def run_all(self):
        self.command("notebook:run-all-cells")

    def cell(self, text):
        """The first code cell whose source holds `text`."""
        index = self.page.evaluate(
            """text => [...jupyterapp.shell.currentWidget.content.model.cells].findIndex(
                cell => cell.type === "code" && cell.sharedModel.source.includes(text))""",
            text,
        )
        assert index >= 0, f"no code cell holds {text!r}"
        cell = self.notebook.locator(".jp-Cell").nth(index)
        cell.scroll_into_view_if_needed()
        return cell

    def output(self, text):
        """The output area of the cell whose source holds `text`."""
        return self.cell(text).locator(".jp-Cell-outputArea")

    def run_cell(self, text):
        self.cell(text).locator(".jp-InputPrompt").click()
        self.command("notebook:run-cell")

    def replace_cell(self, text, source):
        """Type `source` over the cell that holds `text`, and run it."""
        self.cell(text).locator(".cm-content").first.click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(source)
        self.command("notebook:run-cell")

    def errors(self):
        """The name and message of each exception that ended a cell."""
        return self.page.evaluate(
            """() => jupyterapp.shell.currentWidget.content.model.toJSON().cells
                .flatMap(cell => cell.outputs ?? [])
                .filter(output => output.output_type === "error")
                .map(output => `${output.ename}: ${output.evalue}`)"""
        )

    def save(self):
        self.command("docmanager:save")

    def set_theme(self, theme):
        """Switch to "light" or "dark"."""
        name = f"JupyterLab {theme.title()}"
        self.command("apputils:change-theme", theme=name)
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-name", name)
        self.wait_for_app()

    def set_language(self, language):
        """Switch JupyterLab's menus to "en" or "zh". This reloads the page: `open` comes next."""
        configure_lab(self.workspace, language)
        self.page.goto("about:blank")

    def screenshot(self, path, text=None):
        """The window, or only the cell whose source holds `text`."""
        (self.cell(text) if text else self.page).screenshot(path=path)

    def screenshot_pages(self, prefix):
        """The whole notebook, a window at a time, as PREFIX-01.png and so on."""
        scroller = self._panel().locator(".jp-WindowedPanel-outer")
        paths, top = [], 0
        last = "() => jupyterapp.shell.currentWidget.content.widgets.at(-1).node"
        last_cell = self.page.evaluate_handle(last).as_element()
        while True:
            scroller.evaluate("(node, top) => node.scrollTo(0, top)", top)
            self.page.wait_for_timeout(300)  # Editors lay themselves out as they come into view.
            paths.append(Path(f"{prefix}-{len(paths) + 1:02}.png"))
            scroller.screenshot(path=paths[-1])
            window, end = scroller.bounding_box(), last_cell.bounding_box()
            if end["y"] + end["height"] <= window["y"] + window["height"] + 1:
                return paths
            top += window["height"] - 60
