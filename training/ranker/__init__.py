"""Ranks each form's candidates."""
