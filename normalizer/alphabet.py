"""The symbols that the character models read and write."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from normalizer import turkish

PAD, START, END = "_", "^", "$"
SYMBOLS = f"{PAD}{START}{END} '{turkish.LETTERS}"
CODE = {symbol: code for code, symbol in enumerate(SYMBOLS)}

_TO_CODES = str.maketrans({symbol: chr(code) for symbol, code in CODE.items()})
_FROM_CODES = str.maketrans({chr(code): symbol for symbol, code in CODE.items()})


def encode(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.translate(_TO_CODES).encode("ascii"), dtype=np.uint8)


def decode(codes: bytes) -> str:
    return codes.decode("ascii").translate(_FROM_CODES)


def encode_words(words: Sequence[str], width: int) -> NDArray[np.uint8]:
    """A row for each word, between its start and end marks, padded to `width`."""
    return encode("".join([f"{START}{word}{END}".ljust(width, PAD) for word in words])).reshape(-1, width)
