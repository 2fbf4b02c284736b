"""The error that ends a Kafka command with one line."""


class Failure(ValueError):
    """Something that the operator must mend. The message holds no post and no secret, so it is safe to print."""
