"""A capital `I` is that of `ı` on a Turkish keyboard, and that of `i` on any other. This is where it is read."""

from collections.abc import Callable

from .orthography import to_form

_FAR_COMMONER = 10


def is_in_doubt(typed: str) -> bool:
    """A writer who has `İ` means `ı` by `I`."""
    return "I" in typed and "İ" not in typed


def dotted_form(typed: str) -> str:
    """The form if `I` stands for `İ`."""
    return to_form(typed.replace("I", "i"))


def likelier_form(typed: str, count_of: Callable[[str], float]) -> str:
    """The word that was meant, going by how common each reading is: `ırak` for `Irak`, and `intel` for `Intel`."""
    dotless = to_form(typed)
    if is_in_doubt(typed) and count_of(dotted := dotted_form(typed)) > _FAR_COMMONER * count_of(dotless):
        return dotted
    return dotless


def with_foreign_i(word: str, is_turkish: Callable[[str], bool], is_foreign: Callable[[str], bool]) -> str:
    """Turkish sites lower `IBM` to `ıbm` so often that counts cannot tell. The word's language can."""
    dotted = word.replace("ı", "i")
    return dotted if dotted != word and dotted.isascii() and is_foreign(dotted) and not is_turkish(word) else word


def lookup_form(typed: str, count_of: Callable[[str], float]) -> str:
    """The form whose candidates the word gets. An ASCII form has every reading among them, so it loses none."""
    if is_in_doubt(typed) and (dotted := dotted_form(typed)).isascii():
        return dotted
    return likelier_form(typed, count_of)
