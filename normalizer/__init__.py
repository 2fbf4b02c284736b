"""Turns noisy Turkish social-media text into standard Turkish."""

from .bundle import BundleError
from .dictionary_file import DictionaryError
from .engine import Normalizer
from .errors import DurulaError
from .result import Edit, Explanation, Result

__all__ = ["BundleError", "DictionaryError", "DurulaError", "Edit", "Explanation", "Normalizer", "Result"]
