"""Turns noisy Turkish social-media text into standard Turkish."""

from normalizer.bundle import BundleError
from normalizer.dictionary_file import DictionaryError
from normalizer.engine import Normalizer
from normalizer.result import Edit, Explanation, Result

__all__ = ["BundleError", "DictionaryError", "Edit", "Explanation", "Normalizer", "Result"]
