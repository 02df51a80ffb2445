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
        for command, shown in re.findall(r"^\$ (lsi .*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            printed = run(*shlex.split(command)[1:])
            assert_same((printed.err + printed.out).replace(str(Path.cwd()), "/home/me"), shown)


def assert_same(printed, shown):
    """Times and sizes differ between machines, and so do a fraction's last digits."""
    number = r"-?\d+\.\d+(?:e-?\d+)?"
    texts = [re.sub(r"[\d.,]+ (s|[kM]B)\b", r"\1", text) for text in (printed, shown)]
    printed, shown = (sorted(re.sub(number, "#", text).splitlines()) for text in texts)
    assert [line.split() for line in printed] == [line.split() for line in shown]
    printed, shown = (sorted(map(float, re.findall(number, text))) for text in texts)
    assert printed == pytest.approx(shown, rel=0.005, abs=0.002)


@pytest.mark.parametrize("printed", ["", "1. 0.25 Brakes", "1. 0.52 Tyres", "2. 0.25 Tyres"])
def test_empty_or_wrong_output_is_noticed(printed):
    with pytest.raises(AssertionError):
        assert_same(printed, "1. 0.25 Tyres")


def test_the_command_reference_is_current():
    assert PAGES["commands.md"] == EXAMPLES["reference"]()


def test_every_link_leads_to_a_file():
    for page in EXAMPLES["PAGES"]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
