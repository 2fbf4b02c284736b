"""The error that ends a Kafka command with one line."""

from ..normalizer.errors import DurulaError


class Failure(DurulaError):
    """Something that the operator must mend. The message holds no post and no secret, so it is safe to print."""
