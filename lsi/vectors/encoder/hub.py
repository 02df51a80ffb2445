"""From a model's name to its folder. Nothing is fetched or trusted unless the user `named` it."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import huggingface_hub
from huggingface_hub import constants
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError

from lsi.errors import EncoderError
from lsi.vectors.encoder.files import (
    SETTINGS,
    TOKENIZER,
    WEIGHTS,
    NotAtHand,
    first_line,
    lacks_weights,
)

ALIASES = {"minilm": "Xenova/all-MiniLM-L6-v2"}


def full_name(name: str) -> str:
    """Make a folder's name absolute, and leave that of a model on the hub."""
    path = os.path.expanduser(name)
    if name not in ALIASES and os.path.isdir(path):
        return os.path.realpath(path)
    if name in ALIASES or (name.count("/") == 1 and name[0].isalnum()):
        return name
    raise EncoderError(
        f"No encoder is called {name}. Give minilm, a folder, or OWNER/MODEL on Hugging Face."
    )


def folder_of(name: str, named: bool) -> Path:
    """`name` is a full name. If it is not `named`, it comes from an index: anybody's."""
    if os.path.isabs(name):
        return _own_folder(name, named)
    repository = ALIASES.get(name, name)
    try:
        if folder := _cached(repository):
            return folder
        if not named:
            raise NotAtHand(f"The model {name} has not been downloaded.")
        return _download(repository)
    except EncoderError:
        raise
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise EncoderError(
            f"{name} is neither a folder nor a public model on Hugging Face. Check the name."
        ) from error
    except Exception as error:  # those of the HTTP client too, which the hub's library may change
        raise EncoderError(
            f"Cannot download {repository} ({first_line(error)}). "
            "Check the name and the network, or name a folder that holds the model."
        ) from error


def _own_folder(name: str, named: bool) -> Path:
    """An index may come with a model beside it, which must not run just because it is there."""
    receipts = Path(constants.HF_ASSETS_CACHE, "lsi")
    receipt = receipts / sha256(os.fsencode(name)).hexdigest()
    if named:
        with suppress(OSError):  # it then has to be named each time
            receipts.mkdir(parents=True, exist_ok=True)
            receipt.touch()
    elif not receipt.exists():
        raise NotAtHand(f"The model in {name} has not been used on this computer.")
    return Path(name)


def _cached(repository: str) -> Path | None:
    tokenizer = huggingface_hub.try_to_load_from_cache(repository, TOKENIZER)
    if not isinstance(tokenizer, str):
        return None
    folder = Path(tokenizer).parent
    return folder if any((folder / weights).is_file() for weights in WEIGHTS) else None


def _download(repository: str) -> Path:
    present = set(huggingface_hub.list_repo_files(repository))
    weights = next(filter(present.__contains__, WEIGHTS), None)
    if weights is None or TOKENIZER not in present:
        raise lacks_weights(repository)
    # The tokenizer comes last, so that a download that was cut off never looks complete.
    for file in *SETTINGS, f"{weights}_data", weights, TOKENIZER:
        if file in present:
            path = huggingface_hub.hf_hub_download(repository, file)
    return Path(path).parent
