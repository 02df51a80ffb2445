import pytest

import lsi


def test_of_many_ids_as_near_the_first_three_by_name_are_suggested(build):
    index = build({f"note{letter}": f"a song in {letter} major" for letter in "gfedcba"})
    with pytest.raises(lsi.NotFoundError, match=r"Did you mean notea or noteb or notec\?"):
        index.get("note")
