import re
import runpy
import shlex
from pathlib import Path

import pytest

EXAMPLES = runpy.run_path(str(Path(__file__).parent.parent / "docs/examples.py"))
PAGES = {page.name: page.read_text("utf-8") for page in EXAMPLES["PAGES"]}


@pytest.mark.parametrize("name", [name for name in PAGES if EXAMPLES["BLOCK"].search(PAGES[name])])
def test_the_examples_run_and_print_what_the_page_shows(run, name):
    EXAMPLES["prepare"]()
    names = {}
    for kind, block in EXAMPLES["BLOCK"].findall(PAGES[name]):
        if kind == "python":
            exec(block, names)
        for command in EXAMPLES["commands"](block):
            # Times, sizes, folders and last digits differ between machines.
            printed = run(*shlex.split(command)[1:]).out.replace(str(Path.cwd()), "/home/me")
            for line in printed.splitlines():
                assert re.sub(r"[\d. ]+", "", line) in re.sub(r"[\d. ]+", "", block)


def test_the_command_reference_is_current():
    assert PAGES["commands.md"] == EXAMPLES["reference"]()


def test_every_link_leads_to_a_file():
    for page in EXAMPLES["PAGES"]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
