"""The character model."""
