"""Normalizers that misbehave, to pass to a worker. Run as a script, this is `durula worker` with the slow one."""

import re
import sys
import time

from durula.worker.service import load_normalizer, run_worker
from durula.worker.settings import WorkerSettings

SLOW_POSTS_PER_SECOND = 2500


class StandIn:
    """The real normalizer, but for `normalize_batch`."""

    def __init__(self, settings):
        self.real = load_normalizer(settings)

    def __getattr__(self, name):
        return getattr(self.real, name)


class Slow(StandIn):
    """Lets a signal or a rebalance come in mid-backlog on any machine. The post `wait 7` holds its batch for 7 s."""

    def normalize_batch(self, texts, *rest):
        time.sleep(len(texts) / SLOW_POSTS_PER_SECOND)
        for text in texts:
            if wait := re.fullmatch(r"wait (\d+)", text):
                print("holding a batch", file=sys.stderr, flush=True)
                time.sleep(int(wait[1]))
        return self.real.normalize_batch(texts, *rest)


class RaisesOnSecrets(StandIn):
    def normalize_batch(self, texts, *rest):
        if "gizli bilgi" in texts:
            raise KeyError(texts)
        return self.real.normalize_batch(texts, *rest)


class _BrokenResult:
    def __init__(self, text):
        self._text = text

    def __getattr__(self, _name):
        raise RuntimeError(self._text)


class BreaksTheWorkerOnSecrets(StandIn):
    """Its result raises in the worker's own code, as a bug there would, with the post in the message."""

    def normalize_batch(self, texts, *rest):
        results = self.real.normalize_batch(texts, *rest)
        return [_BrokenResult(text) if "gizli" in text else each for text, each in zip(texts, results, strict=True)]


if __name__ == "__main__":
    run_worker(WorkerSettings(), Slow)
