"""From a word as typed to its form, the spelling under which it is looked up."""

import re
import unicodedata

from rapidfuzz.distance import Levenshtein

from . import turkish
from .tokenizer import APOSTROPHES

MAX_FORM_LENGTH = 40
_LONGEST_COMPOSED = 500

_CIRCUMFLEXED = {"â": "a", "î": "i", "û": "u"}
_PLAIN = str.maketrans(_CIRCUMFLEXED | dict.fromkeys(APOSTROPHES, "'"))
_MARK = re.compile(f"[âîûÂÎÛ{APOSTROPHES[1:]}]")
_TURKISH_FORM = re.compile(f"[{turkish.LETTERS}']+")
_LATIN = re.compile("[a-zà-öø-ɏ]")
_LATIN_WORD = re.compile(f"[A-Za-zÀ-ÖØ-öø-ɏəḀ-ỿ{APOSTROPHES}]+")

# What each letter stands for when it is used for its shape. Styled letters (bold, full width) need no row.
_LOOK_ALIKES = {
    "a": "αάаàáãåāăąªäɑᴀ",
    "b": "ßβвьъбƀɓʙ",
    "c": "сςƈ¢ᴄ",
    "ç": "ćĉċčҫ",
    "d": "ԁδďđɗᴅ",
    "e": "εέеёєэèéêëēĕėęě€ᴇ",
    "f": "ƒғꜰ",
    "g": "ɡɠɢ",
    "ğ": "ǧĝġģǵḡ",
    "h": "нһђħĥʜ",
    "ı": "ιɪ",
    "i": "іїίìíïĩīĭį",
    "j": "јĵᴊ",
    "k": "κкќķƙᴋ",
    "l": "ℓłĺļľӏʟ",
    "m": "мᴍ",
    "n": "ηήпийñńņňŋɴ",
    "o": "οόσоθòóôõøōᴏ",
    "ö": "őӧ",
    "p": "ρрᴘ",
    "r": "ягŕŗřʀ",
    "s": "ѕꜱ",
    "ş": "$șśŝšṣ",
    "t": "τтţťțŧᴛ",
    "u": "υύμµцùúũūŭůᴜ",
    "ü": "űϋ",
    "v": "νѵᴠ",
    "w": "ωшщ",
    "x": "χх",
    "y": "уγчÿʏ",
    "z": "ζźżžƶᴢ",
}
_UNMASK = str.maketrans(
    {shape: letter for letter, shapes in _LOOK_ALIKES.items() for shape in shapes}
    # These capitals look like other letters than their own lower case does.
    | dict(zip("ΗΝΜΥΖΙІ", "HNMYZII", strict=True))
)
_CURRENCY = re.compile("[A-Z][$€]")
_STYLED = re.compile("[\u1d00-\u1d2b\uff21-\uff5a\U0001d400-\U0001d7cb]")


def to_form(word: str) -> str:
    """Composed, in lower case, with a plain apostrophe and no circumflex."""
    form = turkish.lower(word)
    if _TURKISH_FORM.fullmatch(form):
        return form
    return turkish.lower(compose(word)).translate(_PLAIN)


def compose(word: str) -> str:
    """NFC, less the dot that a careless lower-casing of `İ` leaves over its `i`."""
    # Sorting a run of accents takes quadratic time, and no word is this long.
    if len(word) > _LONGEST_COMPOSED:
        return word
    return unicodedata.normalize("NFC", word).replace("i\u0307", "i")


def is_turkish_form(form: str) -> bool:
    """Whether the models can read this form."""
    return len(form) <= MAX_FORM_LENGTH and _TURKISH_FORM.fullmatch(form) is not None


def unmask(word: str) -> str | None:
    """The word with look-alike letters replaced, or None for a word of another script, or a currency."""
    if (not _LATIN.search(word.lower()) and not _STYLED.search(word)) or _CURRENCY.search(word):
        return None
    letters = []
    for letter in word:
        plain = unicodedata.normalize("NFKC", letter).translate(_UNMASK)
        if plain.isupper() and (small := plain.lower().translate(_UNMASK)) != plain.lower():
            plain = turkish.upper(small)
        letters.append(plain)
    return "".join(letters)


def has_marks(typed: str) -> bool:
    """Whether the word has a circumflex or a curled apostrophe, which its form lacks."""
    return _MARK.search(typed) is not None


def restore_marks(typed: str, form: str) -> str:
    """`form` with the circumflexes and the shape of apostrophe that the writer used."""
    typed = turkish.lower(typed)
    plain = typed.translate(_PLAIN)
    letters = list(form)
    for block in Levenshtein.opcodes(plain, form):
        if block.tag == "equal":
            letters[block.dest_start : block.dest_end] = typed[block.src_start : block.src_end]
    return "".join(letters)


def is_latin(word: str) -> bool:
    """Whether the word is all plain or accented Latin letters, as a real foreign word or name can be."""
    return _LATIN_WORD.fullmatch(word) is not None
