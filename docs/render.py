"""Rewrite the examples' output, the pictures and the command reference. `make docs` runs this."""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from tempfile import TemporaryDirectory

from examples import BLOCK, PAGES, PROJECT, commands, prepare, reference
from playwright.sync_api import sync_playwright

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
                page = browser.new_page(viewport={"width": 1000, "height": 560})
                page.goto(f"{address}?q=engine+overheating")
                page.get_by_text("Why this hit").first.click()
                page.screenshot(path=IMAGES / "page.png")
        finally:
            server.terminate()


if __name__ == "__main__":
    (PROJECT / "docs/commands.md").write_text(reference(), "utf-8")
    for page in PAGES:
        with TemporaryDirectory() as folder, chdir(folder):
            prepare()
            page.write_text(BLOCK.sub(rerun, page.read_text("utf-8")), "utf-8")
            if page.stem == "exploring":
                photograph_the_page()
                for name in "spectrum", "map", "terms":
                    shutil.copy(f"{name}.png", IMAGES)
