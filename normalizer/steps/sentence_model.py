"""Runs the sentence model: one graph gives each new token a vector, and the other scores options among them."""

import numpy as np
from numpy.typing import NDArray

from ..bundle.sessions import open_session
from .batch import Reading
from .questions import Inputs, table_rows


class SentenceModel:
    def __init__(self, encoder: bytes, judge: bytes) -> None:
        self._encoder, self._judge = open_session(encoder), open_session(judge)
        self.vector = np.dtype((np.int8, self._encoder.get_outputs()[0].shape[1]))

    def encode(self, hashes: NDArray[np.uint32], features: NDArray[np.uint8]) -> NDArray[np.int8]:
        vectors: NDArray[np.int8] = self._encoder.run(None, {"hashes": table_rows(hashes), "features": features})[0]
        return vectors

    def score(self, reading: Reading, inputs: Inputs) -> NDArray[np.float32]:
        """A row for each option: its own score, then a score for each `Shape` that it could take."""
        vectors = reading.table.vectors.take(reading.rows, axis=0)
        scores: NDArray[np.float32] = self._judge.run(None, {"vectors": vectors, **inputs._asdict()})[0]
        return scores
