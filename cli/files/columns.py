"""Which columns of a table hold its texts and its id. CSV, TSV and Parquet share this."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from ...schemas import Post
from ...schemas.fields import output_name
from ...schemas.outcomes import Results, normalized_fields
from .chunk import Layout
from .source import FileError

_DOTS_OF_I = str.maketrans("İIı", "iii")


class Columns:
    """A table's names. `keys` are the same made distinct, for JSON: a second `note` is `note.1`, as in pandas."""

    def __init__(self, file: str, names: list[str], layout: Layout) -> None:
        self.names, self.keys = names, _distinct(names)
        self._all_named = all(names)
        self.texts: list[int] = []
        for name in layout.text_fields:
            if len(found := columns_named(names, name)) > 1:
                raise FileError(f"{file}: several columns are named {name!r}; rename all but one")
            if not found:
                raise no_such_column(file, name, ", ".join(names))
            self.texts += found if found[0] not in self.texts else ()
        self.id = next(iter(columns_named(names, layout.id_field)), None)
        several = [output_name(names[index].strip()) for index in self.texts]
        self.added_names = several if len(several) > 1 else [layout.output_field]
        for name in self.added_names if layout.writes == "rows" else ():
            if columns_named(names, name):
                raise FileError(f"{file}: it already has a column {name!r}; rename it, or see --output-field")

    def post_of(self, cells: Sequence[str]) -> Post:
        """Give a row's post. A text that a short row lacks is skipped."""
        identifier = cells[self.id] or None if self.id is not None and self.id < len(cells) else None
        if len(self.texts) == 1:
            return Post(identifier, cells[self.texts[0]] if self.texts[0] < len(cells) else "")
        return Post(identifier, "", fields={(self.keys[at],): cells[at] for at in self.texts if at < len(cells)})

    def added(self, posts: list[Post], results: list[Results]) -> list[list[str | None]]:
        """Give the added columns, with None where a row lacks the text."""
        if len(self.texts) == 1:
            return [[own[0].text if own else None for own in results]]
        rows = list(map(normalized_fields, posts, results))
        return [[row.get((self.keys[at],)) for row in rows] for at in self.texts]

    def as_object(self, cells: Sequence[str]) -> dict[str, str]:
        """Give a row for a result record. Only an empty cell with no name above it is left out."""
        if len(cells) <= len(self.names) and self._all_named:
            return dict(zip(self.keys, cells, strict=False))
        names = self.names + [""] * (len(cells) - len(self.names))
        keys = self.keys if len(names) == len(self.names) else _distinct(names)
        return {key: cell for key, name, cell in zip(keys, names, cells, strict=False) if name or cell}


def no_such_column(file: str, name: str, start: str, advice: str = "") -> FileError:
    """Say what the file has instead."""
    return FileError(
        f"{file}: no column is named {name!r}; name the one that holds the posts with --text-field{advice}. "
        f"The file starts with: {start[:200]}"
    )


def columns_named(names: Sequence[str], name: str) -> list[int]:
    """Find the columns of this name: those spelled just so, or else those in any letter case."""
    exact, key = [index for index, other in enumerate(names) if other == name], column_key(name)
    return exact or [index for index, other in enumerate(names) if column_key(other) == key]


def column_key(name: str) -> str:
    """Give what is alike in all the ways to type a column's name."""
    return unicodedata.normalize("NFKC", name).strip().strip('\ufeff"').translate(_DOTS_OF_I).casefold()


def _distinct(names: list[str]) -> list[str]:
    taken, repeats, keys = set(names), Counter[str](), []
    for name in names:
        key = name
        while repeats[name] and key in taken:
            key = f"{name}.{repeats[name]}"
            repeats[name] += key in taken
        repeats[name] += 1
        taken.add(key)
        keys.append(key)
    return keys
