"""Where a model's files are, and what they say about running it."""

import json
import re
from dataclasses import astuple, dataclass
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any, Self

from lsi.errors import EncoderError

# In order of preference. The 8-bit one runs on any processor, and is the quickest.
WEIGHTS = "onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx"
TOKENIZER = "tokenizer.json"
SETTINGS = (
    "config.json", "tokenizer_config.json", "modules.json", "1_Pooling/config.json",
    "sentence_bert_config.json", "config_sentence_transformers.json",
)  # fmt: skip
# Attention's cost grows with the square of a window, and small models are trained on short ones.
_LONGEST_WINDOW = 256
# What two families of models say in their descriptions, and often not in their files.
_E5, _BGE = re.compile(r"\be5-(small|base|large)"), re.compile(r"\bbge-")
_POOLING_FLAGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}


class NotAtHand(EncoderError):
    """An index names a model that the user has never named."""


@dataclass(frozen=True)
class ModelFiles:
    weights: Path
    tokenizer: Path
    max_tokens: int
    pooling: str
    query_prefix: str
    passage_prefix: str
    has_dense_layer: bool

    @classmethod
    def read(cls, folder: Path, name: str) -> Self:
        """Follow the layout of sentence-transformers. Without it, take the tokens' mean."""
        weights = next((folder / each for each in WEIGHTS if (folder / each).is_file()), None)
        if weights is None or not (folder / TOKENIZER).is_file():
            raise lacks_weights(name)

        settings = (_read_json(folder / each) for each in SETTINGS)
        model, tokenizer, modules, pooling, reading, usage = settings
        family = f"{Path(name).name} {model.get('_name_or_path')}".lower()
        prompts = usage.get("prompts") or {}
        if _E5.search(family) and not any(prompts.values()):
            prompts = {"query": "query: ", "passage": "passage: "}
        limits = (
            reading.get("max_seq_length"),
            tokenizer.get("model_max_length"),
            model.get("max_position_embeddings"),
            _LONGEST_WINDOW,
        )
        return cls(
            weights,
            folder / TOKENIZER,
            int(min(filter(None, limits))),
            _pooling(pooling) or ("cls" if _BGE.search(family) else "mean"),
            prompts.get("query") or "",
            next(filter(None, map(prompts.get, ("document", "passage", "corpus"))), ""),
            any(module["type"].endswith("Dense") for module in modules),
        )

    def fingerprint(self) -> str:
        """Hash all that decides the vectors, and nothing that depends on where the model lies."""
        digest = sha256(repr(astuple(self)[2:]).encode())
        for path in self.tokenizer, *sorted(self.weights.parent.glob(f"{self.weights.name}*")):
            with path.open("rb") as file:
                digest.update(file_digest(file, "sha256").digest())
        return digest.hexdigest()


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _pooling(config: dict[str, Any]) -> str:
    """Newer files name the mode, and older ones have a flag for each."""
    flags = (key.removeprefix("pooling_mode_") for key, value in config.items() if value is True)
    modes = config.get("pooling_mode") or [
        _POOLING_FLAGS.get(flag, flag) for flag in flags if flag != "include_prompt"
    ]
    return modes if isinstance(modes, str) else " and ".join(modes)


def lacks_weights(name: str) -> EncoderError:
    return EncoderError(
        f"{name} has no ONNX model: lsi needs {TOKENIZER}, and model.onnx or onnx/model.onnx. "
        "Export it to a folder and name that, or use --encoder minilm."
    )


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
