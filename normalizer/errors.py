"""The kind of error that a user can mend, as against a bug."""


class DurulaError(ValueError):
    """A setting, a file or a service is at fault. The message holds no post and no secret, so it is safe to print."""
