"""Messages: posts in, one reader per feed; results and dead letters out, with their JSON Schemas."""

from .post import REASONS, Post, Reason, UnreadableRecord

__all__ = ["REASONS", "Post", "Reason", "UnreadableRecord"]
