"""Writes a bundle's tables."""
