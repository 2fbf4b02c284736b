"""The symbols that the character models read and write."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from . import turkish

PAD, START, END = "_", "^", "$"
SYMBOLS = f"{PAD}{START}{END} '{turkish.LETTERS}"
CODE = {symbol: code for code, symbol in enumerate(SYMBOLS)}

# It gives every symbol one byte, and bytes translate fast.
_CODE_PAGE = "cp1254"
_TO_CODES = bytes.maketrans(SYMBOLS.encode(_CODE_PAGE), bytes(CODE.values()))
_FROM_CODES = bytes.maketrans(bytes(CODE.values()), SYMBOLS.encode(_CODE_PAGE))


def encode(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.encode(_CODE_PAGE).translate(_TO_CODES), dtype=np.uint8)


def decode(codes: bytes) -> str:
    return codes.translate(_FROM_CODES).decode(_CODE_PAGE)


def encode_words(words: Sequence[str], width: int) -> NDArray[np.uint8]:
    """A row for each word, between its start and end marks, padded to `width`."""
    return encode("".join([f"{START}{word}{END}".ljust(width, PAD) for word in words])).reshape(-1, width)
