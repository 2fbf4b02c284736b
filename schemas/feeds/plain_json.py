"""Any JSON object, with its texts and id at paths that the user names."""

from collections.abc import Sequence

from ..documents import Extractor, id_of, text_of
from ..fields import FieldPath, are_several, dotted
from ..post import Document, Post, UnreadableRecord


def extractor(text_fields: Sequence[str], id_field: str) -> Extractor:
    """Find posts by paths. Of several text fields, those that are null or missing are skipped."""
    paths, find_id = [FieldPath(path) for path in text_fields], FieldPath(id_field).value
    find_text = paths[0].value

    def extract_one(document: Document) -> Post:
        text = text_of(find_text(document), text_fields[0])
        return Post(id_of(find_id(document)), text)

    def extract_several(document: Document) -> Post:
        found = [pair for path in paths for pair in path.find(document)]
        if not found:  # or a wrong setting would pass every record as unchanged
            raise UnreadableRecord("no_text", f"the record has none of the text fields {', '.join(text_fields)}")
        fields = {
            place: value if type(value) is str else text_of(value, dotted(place))
            for place, value in found
            if value is not None
        }
        return Post(id_of(find_id(document)), "", fields=fields, document=document)

    return extract_several if are_several(text_fields) else extract_one
