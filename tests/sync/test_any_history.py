"""However an index came to hold its documents, it answers as a fresh one does."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

import lsi

WORDS = ["fox", "foxes", "wolf", "the", "bear", "café", "INC-7", "run", "running", "quokka"]
ids = st.sampled_from([*"abcd", "base0", "base1"])
sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=6).map(" ".join)
texts = sentences | sentences.map(lambda text: f"{text}.\n\n" * 900)


class History(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = TemporaryDirectory()
        self.texts = {f"base{n}": f"{WORDS[n % 5]} filler{n % 7}" for n in range(80)}
        self.index = self.fresh("grown.db")

    def fresh(self, name):
        path = Path(self.folder.name, name)
        path.unlink(missing_ok=True)
        return lsi.Index.build([lsi.Document(*pair) for pair in self.texts.items()], path, dims=4)

    @rule(texts=st.dictionaries(ids, texts, min_size=1, max_size=2))
    def add(self, texts):
        self.index.add([lsi.Document(*pair) for pair in texts.items()])
        self.texts |= texts

    @rule(id=ids)
    def remove(self, id):
        if self.texts.pop(id, None):
            self.index.remove(id)
        else:
            with pytest.raises(lsi.NotFoundError):
                self.index.remove(id)

    @invariant()
    def agrees_with_a_fresh_build(self):
        assert self.index.check() == []
        assert len(self.index) == len(self.texts)
        assert {id: self.index.get(id).text for id in self.texts} == self.texts
        with self.fresh("fresh.db") as fresh:
            for query in "fox", "the", "cafe running", "quokka INC-7 wolf":
                ours, theirs = (i.search(query, 99, mode="lexical") for i in (self.index, fresh))
                assert {h.id: h.score for h in ours} == pytest.approx(
                    {h.id: h.score for h in theirs}
                )
                assert ours.ignored == theirs.ignored

    def teardown(self):
        self.index.close()
        self.folder.cleanup()


TestHistory = History.TestCase
TestHistory.settings = settings(max_examples=8, stateful_step_count=12)
