"""Where the texts are in a user's own record, and where their normalized forms go.

A path is dotted: `title`, `data.messages.0.body`, `comments.*.body`. A number is one item of a list, and `*` is each.
One path with no `*` names the record's one text. Anything more names several fields.
"""

from collections.abc import Sequence

from .post import Document, Place, UnreadableRecord

EACH = "*"
OUTPUT_FIELD = "normalized"


def are_several(paths: Sequence[str]) -> bool:
    """Tell whether these paths give `NAME_normalized` beside each text, and not one `normalized`."""
    return len(set(paths)) > 1 or EACH in paths[0].split(".")


def split_paths(variable: str) -> list[str]:
    """Read `DURULA_TEXT_FIELD`, which has commas between its paths."""
    return [path.strip() for path in variable.split(",") if path.strip()]


def output_name(name: str) -> str:
    """Name the field that stands beside one of several texts."""
    return f"{name}_{OUTPUT_FIELD}"


def holder_and_name(place: Place) -> tuple[Place, str]:
    """Give the innermost object around a text, and its key that holds the text or a list of texts."""
    name = place[-1]
    return (place[:-1], name) if isinstance(name, str) else holder_and_name(place[:-1])


def object_at(document: Document, place: Place) -> Document:
    """Give the object at a place that `holder_and_name` gave."""
    for step in place:
        document = document[step]  # type: ignore[index]  # lists lie on the way
    return document


def dotted(place: Place) -> str:
    """Spell a place as a path."""
    return ".".join(map(str, place))


class FieldPath:
    """A path, parsed once."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._steps = [(key, int(key) if key.isdecimal() else None) for key in path.split(".")]

    def find(self, document: Document) -> list[tuple[Place, object]]:
        """Give each value on this path. Nothing at all means that the record has no such field.

        A null on the way, and a list under `*`, give a None of their own: the field exists, though it may be empty.
        """
        if self.path in document:  # flattened exports keep the dots in their keys
            return [((self.path,), document[self.path])]
        found: list[tuple[Place, object]] = [((), document)]
        for key, index in self._steps:
            outer, found = found, []
            for place, value in outer:
                if value is None:
                    found.append((place, None))
                elif key == EACH:
                    if type(value) is not list:
                        raise UnreadableRecord("wrong_type", f"{self.path!r} has a * where the record has no list")
                    found += [(place, None), *[((*place, number), item) for number, item in enumerate(value)]]
                elif type(value) is dict and key in value:
                    found.append(((*place, key), value[key]))
                elif type(value) is list and index is not None and index < len(value):
                    found.append(((*place, index), value[index]))
        return found

    def has_text(self, document: Document) -> bool:
        """Tell whether a record has anything but null on this path."""
        return any(value is not None for _, value in self.find(document))

    def value(self, document: Document) -> object:
        """Give the one value of a path that has no `*`, or None."""
        if len(self._steps) == 1:
            return document.get(self.path)
        found = self.find(document)
        return found[0][1] if found else None
