"""Recognizes inflections that no table holds, from learned stems and suffix chains."""

from dataclasses import dataclass

LONGEST_STEM = 16


@dataclass(frozen=True)
class Morphology:
    """Each stem and each suffix chain has a bit for every kind of joint that it fits."""

    stems: dict[str, int]
    suffixes: dict[str, int]
    name_suffixes: dict[str, int]

    def stem_length(self, word: str) -> int:
        """The length of the longest stem that makes `word` valid, or 0 if it is not valid."""
        stems, suffixes = self.stems, self.suffixes
        for cut in range(min(len(word), LONGEST_STEM), 1, -1):
            if (stem := word[:cut]) in stems and stems[stem] & suffixes.get(word[cut:], 0):
                return cut
        return 0

    def name_splits(self, word: str) -> list[tuple[str, str]]:
        """Each way to read `word` as something plus a suffix that names take after an apostrophe."""
        endings = self.name_suffixes
        return [(word[:cut], word[cut:]) for cut in range(max(2, len(word) - 9), len(word)) if word[cut:] in endings]
