"""ONNX Runtime, which runs the models of the encoder and of OCR."""

import os
from types import ModuleType


def import_onnxruntime() -> ModuleType:
    """Import it without its telemetry, which only this variable stops, and only at import."""
    name = "ORT_DISABLE_TELEMETRY"
    is_ours = name not in os.environ
    os.environ.setdefault(name, "1")
    try:
        import onnxruntime
    finally:
        if is_ours:
            del os.environ[name]
    module: ModuleType = onnxruntime
    return module
