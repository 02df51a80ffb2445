"""Rewrite the examples' output, the pictures and the command reference. `make docs` runs this."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from tempfile import TemporaryDirectory

from examples import BLOCK, PAGES, PROJECT, commands, prepare, reference
from playwright.sync_api import sync_playwright

from lsi.figures import COLOURS, GREY, figure

IMAGES = PROJECT / "docs/images"
LSI = [sys.executable, "-m"]


def rerun(block):
    if block[1] != "console":
        return block[0]
    shown = ""
    for command in commands(block[2]):
        printed = subprocess.check_output([*LSI, *shlex.split(command)], stderr=subprocess.STDOUT)
        shown += f"$ {command}\n{printed.decode().replace(os.getcwd(), '/home/me')}"
    return f"```console\n{shown}```"


def photograph_the_page():
    with subprocess.Popen([*LSI, "lsi", "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
        try:
            address = server.stdout.readline().split()[1].decode()
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1240, "height": 620})
                page.goto(f"{address}?q=engine+overheating")
                page.get_by_text("Related words", exact=True).wait_for()
                page.screenshot(path=IMAGES / "page.png")
        finally:
            server.terminate()


def chart_the_builds():
    """Draw the first table of the page on performance."""
    text = (PROJECT / "docs/performance.md").read_text("utf-8")
    rows = [row.split(" | ") for row in re.findall(r"^\| (\d.*) \|$", text, re.M)[:2]]
    with figure(IMAGES / "builds.png", (8, 2.4), force=True) as drawing:
        for axes, (name, *cells) in zip(drawing.subplots(1, 2), rows, strict=True):
            names = ["lsi", "scikit-learn", "bm25s", "tantivy"]
            times = {
                n: float(cell.split()[0]) for n, cell in zip(names, cells, strict=False) if cell
            }
            bars = axes.barh(list(times), list(times.values()), color=[COLOURS[0], *[GREY] * 3])
            axes.bar_label(bars, fmt="{:.1f} s", padding=3)
            axes.set(title=f"Build, {name}", xticks=[], xlim=(0, 1.2 * max(times.values())))
            axes.invert_yaxis()


if __name__ == "__main__":
    (PROJECT / "docs/commands.md").write_text(reference(), "utf-8")
    chart_the_builds()
    for page in PAGES:
        with TemporaryDirectory() as folder, chdir(folder):
            prepare()
            page.write_text(BLOCK.sub(rerun, page.read_text("utf-8")), "utf-8")
            if page.stem == "exploring":
                photograph_the_page()
                for name in "spectrum", "map", "terms":
                    shutil.copy(f"{name}.png", IMAGES)
