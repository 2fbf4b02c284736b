"""A batch of posts as arrays, with an item for each of their tokens."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices, Mask, Records, bits, has
from .table import Table
from .tokens import Habit, Signal

_ONLY_INSIDE = np.uint32(Habit.STRAY_CAPITAL | Habit.NAME_WITH_CAPITAL)
_COLUMN = {habit: column for column, habit in enumerate(Habit)}
# A post is foreign with over this many foreign words for each Turkish one,
_FOREIGN_WORDS_PER_TURKISH = 3
# or with under this many Turkish words for each that only a neighbouring language has.
_TURKISH_WORDS_PER_NEIGHBOURING = 4


@dataclass
class Reading:
    table: Table
    # The posts, with a space after each, and where each starts.
    text: str
    post_starts: Indices
    # For each token: its row in the table, and where it is in `text`.
    rows: Indices
    starts: Indices
    ends: Indices
    # Each is a few words from inside a Turkish post, as in a search.
    are_fragments: bool = False

    @cached_property
    def tokens(self) -> Records:
        return self.table.rows.take(self.rows)

    @cached_property
    def signals(self) -> NDArray[np.uint16]:
        return self.tokens["signals"].copy()

    @cached_property
    def bounds(self) -> Indices:
        """The first token of each post, and then the number of tokens."""
        return np.append(self.starts.searchsorted(self.post_starts), len(self.rows))

    @cached_property
    def posts(self) -> Indices:
        """Each token's post."""
        return np.arange(len(self.post_starts)).repeat(self.bounds[1:] - self.bounds[:-1])

    @cached_property
    def starts_sentence(self) -> Mask:
        (counted,) = (~has(self.signals, Signal.PASSED_OVER)).nonzero()
        posts = self.posts[counted]
        starts = np.zeros(len(self.rows), np.bool_)
        starts[counted[:1]] = True
        starts[counted[1:]] = has(self.signals[counted[:-1]], Signal.ENDS_SENTENCE) | (posts[1:] != posts[:-1])
        return starts & (not self.are_fragments)

    @cached_property
    def habits(self) -> NDArray[np.uint8]:
        """What each token shows where it stands: a column for each `Habit`."""
        habits, first = self.tokens["habits"].copy(), self.starts_sentence & has(self.signals, Signal.WORD)
        is_lower = self.tokens["shape"][first] == 0
        habits[first] = habits[first] & ~_ONLY_INSIDE | is_lower * np.uint32(Habit.START_WITHOUT_CAPITAL)
        return bits(habits, len(Habit))

    @cached_property
    def habit_counts(self) -> NDArray[np.int32]:
        """The sum of each post's habits."""
        counts = np.zeros((len(self.post_starts), len(Habit)), np.int32)
        (filled,) = (self.bounds[1:] > self.bounds[:-1]).nonzero()
        if len(filled):
            counts[filled] = np.add.reduceat(self.habits, self.bounds[filled], dtype=np.int32)
        return counts

    def count(self, habit: Habit) -> NDArray[np.int32]:
        return self.habit_counts[:, _COLUMN[habit]]

    def count_elsewhere(self, tokens: Indices) -> NDArray[np.int32]:
        """The habits of each token's post without its own: a word is no evidence about itself."""
        return self.habit_counts[self.posts[tokens]] - self.habits[tokens]

    @cached_property
    def is_foreign(self) -> Mask:
        """For each post, whether it is in another language."""
        words, turkish = self.count(Habit.WORD), self.count(Habit.TURKISH_WORD)
        neighbouring = self.count(Habit.NEIGHBOURING_WORD)
        foreign = self.count(Habit.FOREIGN_WORD) + neighbouring
        is_far = (foreign > _FOREIGN_WORDS_PER_TURKISH * turkish) & (foreign >= np.minimum(words, 2))
        # One such word could be a slip, unless another word of the post is strange too.
        has_second = neighbouring + (foreign + self.count(Habit.UNKNOWN_WORD) > 2 * neighbouring) >= 2
        is_near = has_second & (turkish < _TURKISH_WORDS_PER_NEIGHBOURING * neighbouring)
        return (is_far | is_near) & (not self.are_fragments)
