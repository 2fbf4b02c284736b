"""Cuts posts into tokens. Each distinct run of characters between spaces is worked out once, and then cached."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import filterfalse
from time import perf_counter

import numpy as np

from ..arrays import Growing, ranges, starts_of
from ..bundle.lexicon import Lexicon, Trait
from ..candidate import Candidate
from ..result import Usage
from ..text import orthography, repair, tokenizer, turkish
from .batch import Reading
from .dictionary import Dictionary
from .fallback import Fallback
from .spelling import disguised_word, is_neighbouring, read_other, read_word
from .table import Table
from .tokens import Draft, Habit, Token

_CHUNK = np.dtype([("first_piece", "i4"), ("pieces", "i4"), ("length", "i4")])
# A token of a chunk: its row in the table, and where it is in the chunk.
_PIECE = np.dtype([("row", "i4"), ("start", "i4"), ("end", "i4")])
# A token's kind, its text as it came, and its text once mended.
_Key = tuple[str, str, str]
# About the memory that a chunk of this many characters takes.
_SIZE_OF_A_KEY = 4


class Reader:
    """It only grows. Its owner replaces it when `size` is too large."""

    def __init__(
        self, table: Table, lexicon: Lexicon, fallback: Fallback, dictionary: Dictionary | None, usage: Usage
    ) -> None:
        self.table = table
        self._lexicon, self._fallback, self._dictionary, self._usage = lexicon, fallback, dictionary, usage
        self._chunk_ids: dict[str, int] = {}
        self._chunks, self._pieces = Growing(_CHUNK), Growing(_PIECE)
        # A plain word goes by its text, any other token by its `_Key`, and a phrase by what its maker likes.
        self.rows: dict[Hashable, int] = {}
        # In characters, so that long chunks cannot make it large.
        self.size = 0

    def read(self, texts: Sequence[str]) -> Reading:
        text = " ".join(texts)
        chunks, ids = text.split(" "), self._chunk_ids
        if unread := dict.fromkeys(filterfalse(ids.__contains__, chunks)):
            # In order, neighbours share their way through the lexicon.
            self._read_chunks(sorted(unread))
        self._usage.cache_lookups += len(chunks)
        self._usage.cache_misses += len(unread)
        read = self._chunks.rows.take(np.fromiter(map(ids.__getitem__, chunks), np.intp, len(chunks)))
        pieces = self._pieces.rows.take(ranges(read["first_piece"], read["pieces"]))
        offsets = starts_of(read["length"] + 1).repeat(read["pieces"])
        post_starts = starts_of(np.fromiter(map(len, texts), np.intp, len(texts)) + 1)
        rows = pieces["row"].astype(np.intp)
        return Reading(self.table, text, post_starts, rows, offsets + pieces["start"], offsets + pieces["end"])

    def add(self, drafts: Mapping[Hashable, Draft]) -> None:
        """Gives tokens that were made of others their rows."""
        self.rows.update(zip(drafts, self.table.add([], [], list(drafts.values())), strict=True))
        self.size += sum([len(token.text) for token, _ in drafts.values()])

    def rule_out(self, key: Hashable, mark: int) -> None:
        """Remembers that there is no token to make for this key."""
        self.rows[key] = mark
        self.size += _SIZE_OF_A_KEY

    def _read_chunks(self, chunks: list[str]) -> None:
        plain = list(filter(tokenizer.is_plain_word, chunks))
        others = list(filterfalse(tokenizer.is_plain_word, chunks))
        plain, others = [*filterfalse(repair.may_be_damaged, plain)], [*filter(repair.may_be_damaged, plain), *others]
        cut = list(map(self._cut, others))
        keys: list[str | _Key] = [*plain, *[key for pieces in cut for key, _, _ in pieces]]
        self._read_tokens(list(dict.fromkeys(filterfalse(self.rows.__contains__, keys))))
        lengths = [*map(len, plain), *map(len, others)]
        new = self._chunks.claim(len(chunks))
        new["pieces"], new["length"] = [1] * len(plain) + list(map(len, cut)), lengths
        new["first_piece"] = self._pieces.size + starts_of(new["pieces"])
        pieces = self._pieces.claim(len(keys))
        pieces["row"] = list(map(self.rows.__getitem__, keys))
        pieces["start"][len(plain) :] = [start for each in cut for _, start, _ in each]
        pieces["end"] = lengths[: len(plain)] + [end for each in cut for _, _, end in each]
        self._chunk_ids.update(
            zip(plain + others, range(self._chunks.size - len(chunks), self._chunks.size), strict=True)
        )
        self.size += sum(lengths)

    def _cut(self, chunk: str) -> list[tuple[str | _Key, int, int]]:
        """Each token's key, start and end."""
        mended, places = repair.mend(chunk) if repair.may_be_damaged(chunk) else (chunk, None)
        pieces: list[tuple[str | _Key, int, int]] = []
        word = ""
        for kind, piece, start in tokenizer.tokenize(mended):
            end = start + len(piece)
            first, last = (places[start], places[end]) if places else (start, end)
            text = chunk[first:last]
            if piece == "." and word and self._is_abbreviation(word):
                pieces.append(((tokenizer.MARK, text, piece), first, last))
            else:
                pieces.append((text if kind == tokenizer.WORD and text == piece else (kind, text, piece), first, last))
            word = piece if kind == tokenizer.WORD else ""
        return pieces

    def _is_abbreviation(self, word: str) -> bool:
        known = self._lexicon.find(turkish.lower(word))
        return known is not None and bool(self._lexicon.forms.item(known)[0] & Trait.ABBREVIATION.value)

    def _read_tokens(self, keys: list[str | _Key]) -> None:
        lexicon = self._lexicon
        words: dict[str | _Key, Token] = {}
        drafts: dict[str | _Key, Draft] = {}
        for key in keys:
            if isinstance(key, str):
                words[key] = read_word(key, key, lexicon)
                continue
            kind, text, mended = key
            if letters := mended if kind == tokenizer.WORD else disguised_word(mended, lexicon):
                words[key] = read_word(text, letters, lexicon)
            else:
                drafts[key] = read_other(kind, text, lexicon)
        if dictionary := self._dictionary:
            words = {key: dictionary.marked(token) for key, token in words.items()}
            drafts = {key: (dictionary.marked(token), candidates) for key, (token, candidates) in drafts.items()}
        ids = dict(zip(words, map(lexicon.find, [token.form for token in words.values()]), strict=True))
        if missed := [key for key, known in ids.items() if known is None]:
            drafts.update(zip(missed, self._fall_back([words.pop(key) for key in missed]), strict=True))
        found = [known for known in ids.values() if known is not None]
        rows = self.table.add(list(words.values()), found, list(drafts.values()))
        self.rows.update(zip([*words, *drafts], rows, strict=True))

    def _fall_back(self, tokens: list[Token]) -> list[Draft]:
        started = perf_counter()
        forms = dict.fromkeys([token.form for token in tokens])
        found, read = self._fallback.candidates(list(filter(orthography.is_turkish_form, forms)))
        self._usage.seq2seq_words += read
        self._usage.seq2seq_seconds += perf_counter() - started
        drafts = []
        for text, typed, form, signals, habits, _ in tokens:
            more = Habit.NEIGHBOURING_WORD.value * is_neighbouring(form)
            candidates = found.get(form) or [Candidate(form, 0.0)]
            drafts.append((Token(text, typed, form, signals, habits | more, "seq2seq"), candidates))
        return drafts
