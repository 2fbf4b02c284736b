"""Any JSON object, with its text and id at paths that the user names."""

from collections.abc import Callable
from operator import methodcaller

from ..documents import Document, Extractor, id_of, text_of
from ..post import Post


def extractor(text_field: str, id_field: str) -> Extractor:
    """Find posts by two dotted paths, such as `data.text` or `messages.0.body`."""
    find_text, find_id = _finder(text_field), _finder(id_field)

    def extract(document: Document) -> Post:
        text = text_of(find_text(document), text_field)
        return Post(id_of(find_id(document)), text)

    return extract


def _finder(path: str) -> Callable[[Document], object]:
    if "." not in path:
        return methodcaller("get", path)
    steps = [(key, int(key) if key.isdecimal() else None) for key in path.split(".")]

    def find(document: Document) -> object:
        if path in document:  # flattened exports keep the dots in their keys
            return document[path]
        value: object = document
        for key, index in steps:
            if type(value) is dict:
                value = value.get(key)
            elif type(value) is list and index is not None and index < len(value):
                value = value[index]
            else:
                return None
        return value

    return find
