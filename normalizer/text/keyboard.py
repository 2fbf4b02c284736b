"""Which keys touch on the Turkish Q and F keyboards, and on a phone's."""

from itertools import product

_LAYOUTS = [
    ["qwertyuıopğü", "asdfghjklşi", "zxcvbnmöç"],
    ["fgğıodrnhpqw", "uieaütkmlyşx", "jövcçzsb"],
    ["qwertyuiop", "asdfghjkl", " zxcvbnm"],
]


def _touching(rows: list[str]) -> frozenset[str]:
    keys = [(key, row, column + row / 2) for row, line in enumerate(rows) for column, key in enumerate(line)]
    return frozenset(
        first + second
        for (first, row, place), (second, other_row, other_place) in product(keys, keys)
        if first != second
        and " " not in (first, second)
        and abs(row - other_row) <= 1
        and abs(place - other_place) <= 1
    )


Q_NEIGHBOURS = _touching(_LAYOUTS[0]) | _touching(_LAYOUTS[2])
F_NEIGHBOURS = _touching(_LAYOUTS[1])
