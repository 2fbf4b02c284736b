"""The syntax of a search query, as Lucene and its heirs have it."""

import re

# Repeats are possessive and start only where a word does, so time is linear in the length of any input.
_SYNTAX = re.compile(
    r"""(?<![\w.])(?:
        (?:AND|OR|NOT|TO)(?!\w)
        | [\w.]++:(?!//)
        | \w*+(?:\*|\?(?=\w))[\w*?]*+
        | \w++~[\d.]*+
    ) | \[[^][]*+\] | \{[^{}]*+\}""",
    re.VERBOSE,
)


def without_syntax(query: str) -> str:
    """The query with spaces in place of its operators, field names, ranges, and words with a wildcard."""
    return _SYNTAX.sub(lambda syntax: " " * len(syntax[0]), query)
