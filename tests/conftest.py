import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public test collections. Only CI insists on it."""
    folder = Path(os.environ.get("LSI_TEST_DATA", "no-such-folder")).resolve()
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LSI_TEST_DATA names no folder")
    return folder
