"""Learns stems and suffix chains from a dictionary's roots and the words of edited text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from ...normalizer.bundle.morphology import LONGEST_STEM, Morphology
from ...normalizer.text import turkish
from ...normalizer.text.orthography import is_turkish_form, to_form

# A joint: (is a verb, how the stem ends, its harmony class, the suffix starts with a vowel).
Joint = tuple[bool, str, str, bool]
_HARMONIES = "ıiuü"
_ENDINGS = ("vowel", "voiceless", "voiced", "clipped")
_BIT = {joint: 1 << index for index, joint in enumerate(product((False, True), _ENDINGS, _HARMONIES, (False, True)))}
_SOFTENED = {"p": "b", "ç": "c", "t": "d", "k": "ğ", "g": "ğ"}
_FRONTED = {"ı": "i", "u": "ü"}
_DERIVATION = re.compile(
    r"(?:l[ıiuü]k?|s[ıiuü]z|[cç][ıiuü]k?|s[ae]l|y?[ıiuü][cş][ıiuü]?|m[ae])$"
    r"|(?P<verb>(?:l[ae][şn]?|[dt][ıiuü]r|t|[ıiuü]?[lnş]|y?[ae]bil|y?[ıiuü]ver)$)"
)
_MIN_STEMS_PER_SUFFIX = 4
_MIN_SUFFIXES_PER_STEM = 3


def learn_morphology(dictionary_lines: Iterable[str], words: list[str]) -> Morphology:
    """`words` are trusted to be spelled right. Dictionary lines are `root [attributes]`, verbs in -mak or -mek."""
    plain_words = [word for word in words if "'" not in word]
    joints: defaultdict[str, set[Joint]] = defaultdict(set)
    for line in dictionary_lines:
        root, _, attributes = line.partition(" [")
        root = to_form(root.strip())
        if len(root) > 1 and is_turkish_form(root) and not re.search("Punc|Interj|Dup|Conj|Ques|Abbrv", attributes):
            is_verb = root.endswith(("mak", "mek")) and "P:" not in attributes.replace("P:Verb", "")
            for stem, joint in _variants(root[:-3] if is_verb else root, is_verb, attributes):
                joints[stem].add(joint)
    suffixes = _learn_suffixes(joints, plain_words)
    for root, is_verb in _derived_roots(Morphology(_masks(joints), suffixes, {}), plain_words):
        for stem, joint in _variants(root, is_verb, "NoVoicing" if is_verb else ""):
            joints[stem].add(joint)
    begun = {word[:cut] for word in plain_words for cut in range(2, min(len(word), LONGEST_STEM) + 1)}
    stems = {stem: mask for stem, mask in _masks(joints).items() if stem in begun}
    return Morphology(stems, suffixes, _learn_name_suffixes(words))


def _masks(joints: dict[str, set[Joint]]) -> dict[str, int]:
    return {stem: sum(_BIT[joint] for joint in fits) for stem, fits in joints.items()}


def _ending(stem: str) -> str:
    return "vowel" if stem[-1] in turkish.VOWELS else "voiceless" if stem[-1] in turkish.VOICELESS else "voiced"


def _variants(root: str, is_verb: bool, attributes: str) -> Iterator[tuple[str, Joint]]:
    """The root's spelling before a consonant and before a vowel: `kitap`, `kitab`; `ağız`, `ağz`; `başla`, `başl`."""
    if len(root) < 2:
        return
    harmony = turkish.high_vowel(root)
    if "InverseHarmony" in attributes:
        harmony = _FRONTED.get(harmony, harmony)
    yield root, (is_verb, _ending(root), harmony, False)
    if root[-1] in turkish.VOWELS:
        if is_verb:
            yield root[:-1], (True, "clipped", turkish.high_vowel(root[:-1]), True)
        return
    stem = root
    softens = not is_verb and sum(letter in turkish.VOWELS for letter in root) > 1
    if root[-1] in _SOFTENED and "NoVoicing" not in attributes and (softens or "Voicing" in attributes):
        stem = root[:-1] + ("g" if root.endswith(("nk", "ng")) else _SOFTENED[root[-1]])
    if "LastVowelDrop" in attributes:
        yield stem[:-2] + stem[-1], (is_verb, _ending(stem), harmony, True)
    if "Doubling" in attributes:
        stem += stem[-1]
    if is_verb or "LastVowelDrop" not in attributes:
        yield stem, (is_verb, _ending(stem), harmony, True)


def _learn_suffixes(joints: dict[str, set[Joint]], words: list[str]) -> dict[str, int]:
    """A chain counts once several stems take it, in any harmony class; then it is spelled out for all four."""
    stems_seen: Counter[tuple[bool, str, str]] = Counter()
    for word in words:
        for cut in range(3, min(len(word), LONGEST_STEM + 1)):
            suffix = word[cut:]
            for is_verb, ending, harmony, before_vowel in joints.get(word[:cut], ()):
                if before_vowel == (suffix[0] in turkish.VOWELS) and turkish.harmonize(harmony, suffix) == suffix:
                    stems_seen[is_verb, ending, turkish.harmonize("e", suffix)] += 1
    commonest: Counter[tuple[bool, str]] = Counter()
    for (is_verb, _, chain), count in stems_seen.items():
        commonest[is_verb, chain] = max(commonest[is_verb, chain], count)
    suffixes: defaultdict[str, int] = defaultdict(int)
    suffixes[""] = sum(bit for (_, _, _, before_vowel), bit in _BIT.items() if not before_vowel)
    for (is_verb, ending, chain), count in stems_seen.items():
        # Chance cuts and misspellings are few beside the real uses, and short chains collect the most of them.
        chance = _MIN_STEMS_PER_SUFFIX * max(1, 6 - len(chain)) if len(words) > 100_000 else _MIN_STEMS_PER_SUFFIX
        if count >= max(chance, commonest[is_verb, chain] / 30):
            for harmony in _HARMONIES:
                suffixes[turkish.harmonize(harmony, chain)] |= _BIT[
                    is_verb, ending, harmony, chain[0] in turkish.VOWELS
                ]
    return dict(suffixes)


def _derived_roots(morphology: Morphology, words: list[str]) -> Iterator[tuple[str, bool]]:
    """Valid words' beginnings that inflect as roots do (`güzelleş`, `yaptırabil`), so chains can be combined."""
    chains_seen: Counter[tuple[str, bool]] = Counter()
    for word in words:
        for cut in range(5, min(len(word) - 1, LONGEST_STEM + 1)):
            root, suffix = word[:cut], word[cut:]
            fits = morphology.suffixes.get(suffix, 0)
            if fits and root not in morphology.stems and (match := _DERIVATION.search(root)):
                is_verb = match["verb"] is not None
                joint = (is_verb, _ending(root), turkish.high_vowel(root), suffix[0] in turkish.VOWELS)
                chains_seen[root, is_verb] += bool(fits & _BIT[joint])
    for (root, is_verb), count in chains_seen.items():
        if count >= _MIN_SUFFIXES_PER_STEM and morphology.stem_length(
            root + turkish.harmonize(root, "mek") if is_verb else root
        ):
            yield root, is_verb


def _learn_name_suffixes(words: list[str]) -> dict[str, int]:
    names_seen = Counter(word.partition("'")[2] for word in words if word.count("'") == 1)
    return {suffix: count for suffix, count in names_seen.items() if count >= _MIN_STEMS_PER_SUFFIX}
