"""Builds a bundle. Needs the `train` extra; nothing at run time imports this package."""
