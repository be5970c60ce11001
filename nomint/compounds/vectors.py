"""Word vectors from a small sentence encoder, which is downloaded on first use."""

import logging
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

ENCODER = "Xenova/all-MiniLM-L6-v2"
ENCODER_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
DIMENSIONS = 384
PATIENCE_SECONDS = 5
WITHOUT_VECTORS = f"Running without word vectors, because {ENCODER} could not be downloaded."

logger = logging.getLogger(__name__)


class Encoder:
    def __init__(self, tokenizer_file: str, model_file: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(tokenizer_file)
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the texts are a few tokens long
        self._session = onnxruntime.InferenceSession(model_file, options, ["CPUExecutionProvider"])
        self._vector = lru_cache(50_000)(self._encode)

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector per text."""
        return np.array(list(map(self._vector, texts)), np.float32).reshape(-1, DIMENSIONS)

    def _encode(self, text: str) -> NDArray[np.float32]:
        # One at a time: the model is quantized per batch, so company would change a text's vector.
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        mean: NDArray[np.float32] = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


def load_encoder() -> Encoder | None:
    """The encoder, or None, with a warning, where it is neither cached nor within reach.

    A process tries the hub only once, but still finds what another has downloaded since.
    """
    files = _cached_files() or _downloaded_files()
    return _encoder(*files) if files else None


@cache
def _encoder(tokenizer_file: str, model_file: str) -> Encoder:
    return Encoder(tokenizer_file, model_file)


def _cached_files() -> list[str]:
    from huggingface_hub import try_to_load_from_cache

    found = [try_to_load_from_cache(ENCODER, name) for name in ENCODER_FILES]
    paths = [path for path in found if isinstance(path, str)]
    return paths if len(paths) == len(ENCODER_FILES) else []


@cache
def _downloaded_files() -> list[str]:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    try:
        # Ask once first, since a download would go on retrying for half a minute when offline.
        get_hf_file_metadata(hf_hub_url(ENCODER, ENCODER_FILES[0]), timeout=PATIENCE_SECONDS)
        return [hf_hub_download(ENCODER, name) for name in ENCODER_FILES]
    except Exception as error:  # the hub, its HTTP client and the disk each have their own
        logger.info("Could not download %s: %s", ENCODER, error)
        logger.warning(WITHOUT_VECTORS)
        return []
