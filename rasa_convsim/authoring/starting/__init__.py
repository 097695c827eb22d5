"""A first suite: from a project's files, and with `--play` from conversations with its assistant."""
