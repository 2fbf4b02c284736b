"""The `durula` command: flags, files and exit statuses."""
