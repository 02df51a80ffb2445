"""A transformer on ONNX Runtime. Only this module and `hub` need the `encoder` extra."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from tokenizers import Tokenizer

from lsi.errors import EncoderError
from lsi.linalg.arrays import Array, unit
from lsi.linalg.onnx import import_onnxruntime
from lsi.vectors.encoder.files import ModelFiles

POOLINGS: dict[str, Callable[[Array], Array]] = {
    "mean": lambda states: states.mean(axis=0),
    "max": lambda states: states.max(axis=0),
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
}
# A title stands at the start of every window of its passage, and may fill this share of each.
_TITLE_SHARE = 0.25
_SILENT = 4


class Transformer:
    """Runs each window alone, on one thread, and several windows side by side.

    An 8-bit model scales its activations by the largest in the batch, so in a batch a text's
    vector would depend on its neighbours. Alone it needs no padding either, which is quicker.
    """

    def __init__(self, files: ModelFiles) -> None:
        if files.pooling not in POOLINGS:
            raise EncoderError(
                f"{files.weights} needs {files.pooling} pooling. "
                f"Choose a model with one of: {', '.join(POOLINGS)}."
            )
        self._files = files
        onnxruntime = import_onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, _SILENT
        self._session = onnxruntime.InferenceSession(
            files.weights, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [given.name for given in self._session.get_inputs()]
        outputs = [output.name for output in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        if files.has_dense_layer and self._output != "sentence_embedding":
            raise EncoderError(
                f"{files.weights} lacks the model's last layer. "
                "Export it again, with an output named sentence_embedding."
            )
        self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        framed = self._tokenizer.encode("a")
        first = framed.special_tokens_mask.index(0)
        last = first + framed.special_tokens_mask.count(0)
        self._opening, self._closing = framed.ids[:first], framed.ids[last:]

    def embed(
        self, titles: Sequence[str], texts: Sequence[str], is_query: bool, jobs: int
    ) -> list[Array]:
        """Return for each text the unit vectors (windows, dimensions) that cover it."""
        prefix = self._files.query_prefix if is_query else self._files.passage_prefix
        opening = self._opening + self._tokens(prefix.strip())
        windows = [self._windows(opening, *pair) for pair in zip(titles, texts, strict=True)]
        flat = [window for each in windows for window in each]
        if min(jobs, len(flat)) > 1:
            with ThreadPoolExecutor(jobs) as pool:
                vectors = list(pool.map(self._run, flat))
        else:
            vectors = list(map(self._run, flat))
        return np.split(unit(np.array(vectors)), np.cumsum([len(each) for each in windows[:-1]]))

    def count_tokens(self, text: str) -> int:
        return len(self._tokens(text))

    def _tokens(self, text: str) -> list[int]:
        # The tokenizer refuses the lone surrogates that undecodable arguments are given as.
        text = text.encode(errors="replace").decode()
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return ids

    def _windows(self, opening: list[int], title: str, text: str) -> list[list[int]]:
        """Cut a text into equal parts, as few as the model can read."""
        head, body = self._tokens(title), self._tokens(text)
        room = self._files.max_tokens - len(opening) - len(self._closing)
        kept = int(room * _TITLE_SHARE)
        head, body = head[:kept], head[kept:] + body
        count = max(-(-len(body) // (room - len(head))), 1)
        parts = (body[len(body) * n // count : len(body) * (n + 1) // count] for n in range(count))
        return [opening + head + part + self._closing for part in parts]

    def _run(self, window: list[int]) -> Array:
        ids = np.array([window], np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size)[None],
        }
        [[states]] = self._session.run([self._output], {name: known[name] for name in self._inputs})
        states = states.astype(np.float32, copy=False)
        return POOLINGS[self._files.pooling](states) if states.ndim == 2 else np.asarray(states)
