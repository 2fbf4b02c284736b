"""The two character seq2seq networks. Both fill a row of slots with pieces of text, so they export alike."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...normalizer.bundle.seq2seq import READINGS
from ...normalizer.text import alphabet, turkish

SYMBOL_COUNT = len(alphabet.SYMBOLS)
_FIRST_LETTER = alphabet.CODE[" "]
_START = alphabet.CODE[alphabet.START]
_BUCKETS = 2**17 - 1
_LONGEST_PREFIX = 9
_MAX_WIDTH = 48


def _hash_keys() -> Tensor:
    """Multiplying a word by these gives two hashes for each letter: of the four around it, and of the prefix.

    The sums stay below 2**24, so floats hold them exactly.
    """
    letter, position = torch.arange(_MAX_WIDTH).unsqueeze(1), torch.arange(_MAX_WIDTH)
    keys = torch.randint(45_000, (2, 2 * _MAX_WIDTH))
    offset = letter - position + 1
    grams = keys[0, offset] * ((offset >= 0) & (offset < 4))
    prefixes = keys[1, letter] * ((letter <= position) & (letter < _LONGEST_PREFIX))
    return torch.stack([grams, prefixes], dim=2).flatten(1).float()


def _copies(symbols: Tensor) -> Tensor:
    return symbols * (symbols >= _FIRST_LETTER)


class Convolution(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.mix = nn.Linear(3 * size, size)

    def forward(self, states: Tensor) -> Tensor:
        padded = functional.pad(states, (0, 0, 1, 1))
        return states + functional.relu(self.mix(torch.cat([padded[:, :-2], states, padded[:, 2:]], dim=2)))


class Tagger(nn.Module):
    """Reads the word once, with attention, and gives each letter a replacement and a piece to add after it.

    What it knows of stems lives in hashed tables, which cost a lookup where more layers would cost arithmetic.
    """

    folded: Tensor
    hash_keys: Tensor

    def __init__(self, addition_count: int, size: int = 96, table_size: int = 28) -> None:
        super().__init__()
        folded = [alphabet.CODE.get(turkish.fold(symbol), code) for code, symbol in enumerate(alphabet.SYMBOLS)]
        self.register_buffer("folded", torch.tensor(folded).float())
        self.register_buffer("hash_keys", _hash_keys())
        self.letters = nn.Embedding(SYMBOL_COUNT, size - 2 * table_size)
        self.table = nn.Embedding(_BUCKETS, table_size, sparse=True)
        nn.init.normal_(self.table.weight, std=0.02)
        nn.init.normal_(self.letters.weight, std=0.5)
        self.before = nn.Sequential(Convolution(size), Convolution(size))
        self.query, self.key = nn.Linear(size, 24), nn.Linear(size, 24)
        self.value = nn.Linear(size, size)
        self.after = Convolution(size)
        self.replacement = nn.Linear(size, SYMBOL_COUNT)
        self.addition = nn.Linear(size, addition_count)

    def scores(self, symbols: Tensor) -> list[Tensor]:
        width = symbols.shape[1]
        with torch.autocast("cpu", enabled=False):
            hashes = torch.fmod((self.folded[symbols] @ self.hash_keys[:width, : 2 * width]).long(), _BUCKETS)
        rows = self.table(hashes).reshape(-1, width, 2 * self.table.embedding_dim)
        states = self.before(torch.cat([self.letters(symbols), rows], dim=2))
        attention = torch.softmax(self.query(states) @ self.key(states).transpose(1, 2) / 5, dim=2)
        states = self.after(states + self.value(attention @ states))
        return [self.replacement(states), self.addition(states)]

    def loss(self, symbols: Tensor, targets: Tensor) -> Tensor:
        heads = zip(self.scores(symbols), targets.unbind(2), strict=True)
        return sum(
            (
                functional.cross_entropy(head.flatten(0, 1).float(), wanted.flatten(), reduction="sum")
                for head, wanted in heads
            ),
            torch.zeros(()),
        )

    def forward(self, symbols: Tensor) -> tuple[Tensor, Tensor]:
        symbols = symbols.long()
        replacements, additions = (torch.log_softmax(head, dim=2) for head in self.scores(symbols))
        copy = replacements.gather(2, _copies(symbols).unsqueeze(2)).sum((1, 2)) + additions[:, :, 0].sum(1)
        slots = zip(_best_two(replacements, 0), _best_two(additions, SYMBOL_COUNT), strict=True)
        best, best_scores, second, second_scores = (torch.stack(pair, dim=2).flatten(1) for pair in slots)
        return _readings(best, best_scores, second, second_scores, copy)


class Lstm(nn.Module):
    """Göker's encoder-decoder of 256 units, with attention. It writes one letter a step."""

    def __init__(self, size: int = 256) -> None:
        super().__init__()
        self.letters = nn.Embedding(SYMBOL_COUNT, 48)
        self.encoder = nn.LSTM(48, size // 2, batch_first=True, bidirectional=True)
        self.decoder = nn.LSTM(48, size, batch_first=True)
        self.output = nn.Sequential(nn.Linear(2 * size, size // 2), nn.Tanh(), nn.Linear(size // 2, SYMBOL_COUNT))

    def _encode(self, symbols: Tensor) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        memory, _ = self.encoder(self.letters(symbols))
        summary = memory.mean(1).unsqueeze(0)
        return memory, (summary, summary)

    def _decode(
        self, written: Tensor, memory: Tensor, state: tuple[Tensor, Tensor]
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        states, state = self.decoder(self.letters(written), state)
        attended = torch.softmax(states @ memory.transpose(1, 2), dim=2) @ memory
        return torch.log_softmax(self.output(torch.cat([states, attended], dim=2)).float(), dim=2), state

    def _log_chances(self, symbols: Tensor, targets: Tensor) -> Tensor:
        written = functional.pad(targets[:, :-1], (1, 0), value=float(_START))
        return self._decode(written, *self._encode(symbols))[0].gather(2, targets.unsqueeze(2)).sum((1, 2))

    def loss(self, symbols: Tensor, targets: Tensor) -> Tensor:
        return -self._log_chances(symbols, targets).sum()

    def forward(self, symbols: Tensor) -> tuple[Tensor, Tensor]:
        symbols = symbols.long()
        memory, state = self._encode(symbols)
        written, steps = symbols[:, :1], []
        for _ in range(LSTM_STEPS):
            scores, state = self._decode(written, memory, state)
            written = scores.argmax(2)
            steps.append(scores)
        best, best_scores, second, second_scores = _best_two(torch.cat(steps, dim=1), 0)
        return _readings(best, best_scores, second, second_scores, self._log_chances(symbols, _copies(symbols[:, 1:])))


# The decoder is unrolled in the graph. Longer outputs than this are one word in a thousand.
LSTM_STEPS = 22


def _best_two(scores: Tensor, first_piece: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    values, pieces = scores.topk(2, dim=2)
    return pieces[:, :, 0] + first_piece, values[:, :, 0], pieces[:, :, 1] + first_piece, values[:, :, 1]


def _readings(
    best: Tensor, best_scores: Tensor, second: Tensor, second_scores: Tensor, copy: Tensor
) -> tuple[Tensor, Tensor]:
    """The likeliest slots, then the same with one doubtful slot changed; their scores, then that of a plain copy."""
    losses, doubtful = (second_scores - best_scores).topk(READINGS - 1, dim=1)
    changed = functional.pad(doubtful, (1, 0), value=-1.0).unsqueeze(2) == torch.arange(best.shape[1])
    pieces = torch.where(changed, second.unsqueeze(1), best.unsqueeze(1))
    scores = best_scores.sum(1, keepdim=True) + functional.pad(losses, (1, 0))
    return pieces.to(torch.uint8), torch.cat([scores, copy.unsqueeze(1)], dim=1)
