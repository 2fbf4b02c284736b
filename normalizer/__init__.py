"""Turns noisy Turkish social-media text into standard Turkish."""

from .api import Normalizer
from .bundle.manifest import BundleError
from .dictionary_file import DictionaryError
from .errors import DurulaError
from .result import Edit, Explanation, Result

__all__ = ["BundleError", "DictionaryError", "DurulaError", "Edit", "Explanation", "Normalizer", "Result"]
