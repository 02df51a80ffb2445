"""The docs' examples: how to find them in a page, and the files that they use."""

import os
import re
import shutil
from datetime import datetime
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from sklearn.datasets import load_iris

import lsi

PROJECT = Path(__file__).resolve().parent.parent
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
# In a console block each line after "$ " is run, and the lines below it are what it printed.
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
MODIFIED = datetime(2026, 3, 2, 9, 30).timestamp()
TICKETS = """Ticket ID,Summary,Description,Status,Created
007,Printer jams,The printer on the second floor jams on every page.,open,31 Jan 2026
008,Printer jams,The printer on the second floor jams on every page!,closed,2 Feb 2026
009,Wi-Fi drops,The wireless network drops every few minutes.,open,14 Feb 2026
"""


def commands(block):
    return re.findall(r"^\$ (lsi .*)", block, re.MULTILINE)


def prepare():
    """Fill the working folder."""
    shutil.copytree(PROJECT / "corpora", "corpora")
    for file in Path("corpora").rglob("*"):  # a hit shows its file's time
        os.utime(file, (MODIFIED, MODIFIED))
    Path("tickets.csv").write_text(TICKETS)
    lsi.Index.build("tickets.csv", "tickets.db").close()
    iris = load_iris(as_frame=True)
    iris.data.assign(species=iris.target_names[iris.target]).to_csv("iris.csv", index=False)
    Image.effect_mandelbrot((320, 240), (-2, -1, 0.7, 1), 100).save("photo.png")
    for person, name in enumerate(["ada", "bo", "cy"]):
        Path("people", name).mkdir(parents=True)
        for number in range(4):
            drawn_face(person, number).save(f"people/{name}/{number}.png")


def drawn_face(person, number):
    x, y = np.random.default_rng([person, number]).integers(3, size=2).tolist()
    pen = ImageDraw.Draw(image := Image.new("L", (92, 112), 40))
    pen.ellipse((8 + 4 * person, 6, 84 - 4 * person, 106), 150 + 30 * person)
    for eye in 30 + x, 54 + x:
        pen.ellipse((eye, 34 + 6 * person + y, eye + 8, 42 + 6 * person + y), 20)
    pen.rectangle((34, 78 + y, 58, 82 + y + 2 * person), 60)
    return image


def reference():
    """Describe every command from its definition."""
    from typer.main import get_command

    from lsi.cli import application

    lines = ["# Commands", "", "`make docs` writes this page from the commands' own help."]

    def describe(name, command):
        for word, part in getattr(command, "commands", {}).items():
            describe(f"{name} {word}", part)
        if hasattr(command, "commands"):
            return
        lines.extend(
            ["", f"## {name}", "", command.help.split("\n\n")[0], "", "| | |", "|---|---|"]
        )
        for option in command.params:
            names = [n for n in (*option.opts, *option.secondary_opts) if n.startswith("-")]
            metavar = option.metavar or ("" if names else option.name.upper())
            metavar += "..." * (option.nargs == -1)
            usage = f"{', '.join(names)} {metavar}".strip()
            shows_default = type(option.default) is not bool and option.default not in (None, "")
            default = f" Default: {option.default}." if shows_default else ""
            cells = f"`{usage}`", f"{option.help or ''}{default}"
            lines.append("| {} | {} |".format(*(cell.replace("|", "\\|") for cell in cells)))

    describe("lsi", get_command(application()))
    return "\n".join(lines) + "\n"
