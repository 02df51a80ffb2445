import subprocess
import sys

import pytest

import lsi

SCRIPT = "<script>document.title = 'run'</script><img src=x>"


@pytest.fixture(scope="package")
def served(articles, tmp_path_factory):
    """An index, and the address at which `lsi serve` offers it."""
    book = "\n\n".join(f"Paragraph {n}. " + "Filler words. " * 60 for n in range(80))
    documents = [
        *articles,
        lsi.Document("script", f"😀 {SCRIPT} about a quokka and an engine", SCRIPT),
        lsi.Document("book", book.replace("Paragraph 70.", "A wombat."), "A long book"),
    ]
    with lsi.Index.build(documents, tmp_path_factory.mktemp("web") / "a.db") as index:
        command = [sys.executable, "-m", "lsi", "serve", "--port", "0", "--index", index.path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                yield index, server.stdout.readline().split()[1]
            finally:
                server.terminate()
