"""Run a notebook and picture it as JupyterLab renders it, one PNG per window:

python -m tests.browser.screenshots solutions/06_trimming.ipynb --out shots [--theme dark]
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import typer

from tests.browser.lab import open_course


def main(
    notebooks: list[Path],
    out: Annotated[Path, typer.Option()],
    theme: Literal["light", "dark"] = "light",
):
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch, open_course(scratch, width=1200, height=1500) as lab:
        for notebook in notebooks:
            name = "-".join([*notebook.parts[-2:-1], notebook.stem, theme])
            shutil.copy(notebook, lab.workspace / f"{name}.ipynb")
            lab.open(f"{name}.ipynb")
            if theme == "dark":
                lab.set_theme(theme)
            lab.run_all()  # Saved outputs are untrusted, and would lose their styles.
            print(*lab.errors(), *lab.screenshot_pages(out / name), sep="\n")


if __name__ == "__main__":
    typer.run(main)
