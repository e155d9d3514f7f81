"""Similarity by a text model's vectors of the assembly, through fastembed."""

import base64
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from suiko.config import resolve_path
from suiko.errors import ConfigError, MissingToolError
from suiko.machine.listing import shown_text
from suiko.project.entries import Entry
from suiko.project.index import Index
from suiko.project.ranking.similarity import Vectors, normalised
from suiko.project.store import Store, fingerprint

INSTALL = 'In suiko\'s folder, run: pip install ".[embeddings]"'
# A model's memory grows with the square of its input.
_MAX_INSTRUCTIONS, _BATCH, _SAVED_EVERY = 200, 4, 256
_WEIGHTS = ("onnx/model.onnx", "model.onnx")


def _load(name: str, root: Path) -> Any:
    try:
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType
    except ImportError:
        raise MissingToolError(f"plugins.embeddings is enabled, but fastembed is not installed. {INSTALL}") from None
    folder = resolve_path(root, name)
    local: dict[str, Any] = {"specific_model_path": str(folder)} if folder.is_dir() else {}
    try:
        if name.lower() not in {model["model"].lower() for model in TextEmbedding.list_supported_models()}:
            weights = next((path for path in _WEIGHTS if (folder / path).is_file()), _WEIGHTS[0])
            # The width is only a label to fastembed; the model decides it.
            width = json.loads((folder / "config.json").read_text()).get("hidden_size", 0) if local else 0
            TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), width, weights)
        return TextEmbedding(name, cache_dir=str(Path.home() / ".cache" / "suiko" / "models"), **local)
    except Exception as error:
        raise ConfigError(
            f"The embedding model {name} cannot be loaded: {error} "
            "Set plugins.embeddings.model to an ONNX model on Hugging Face, or to a folder with one."
        ) from None


def _text(root: Path, entry: Entry) -> str:
    function = entry.read(root)
    return "\n".join([shown_text(function, row) for row in function.rows if row.opcode][:_MAX_INSTRUCTIONS])


def embed(index: Index, entries: Sequence[Entry], say: Callable[[str], None]) -> Vectors:
    """Each function's vector is worked out once for each model."""
    name, store = index.config.plugins.embeddings.model.strip(), Store(index.root)
    kind = f"vectors of {name}"
    keys = [fingerprint(entry.code.digest, entry.code.shapes) for entry in entries]
    known = store.read(kind)
    missing = {key: entry for key, entry in zip(keys, entries, strict=True) if key not in known}
    if missing:
        model, texts = _load(name, index.root), {key: _text(index.root, entry) for key, entry in missing.items()}
        # Texts of one length need no padding.
        order = sorted(texts, key=lambda key: len(texts[key]))
        for start in range(0, len(order), _SAVED_EVERY):
            say(f"Embedding with {name}: {start} of {len(order)} functions")
            chunk = order[start : start + _SAVED_EVERY]
            vectors = model.embed([texts[key] for key in chunk], batch_size=_BATCH)
            packed = (base64.b64encode(vector.astype("<f2").tobytes()).decode() for vector in vectors)
            store.write(kind, fresh := dict(zip(chunk, packed, strict=True)))
            known |= fresh
    return normalised(np.array([np.frombuffer(base64.b64decode(known[key]), "<f2") for key in keys], np.float32))
