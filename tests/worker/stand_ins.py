"""Normalizers that misbehave, to pass to a worker. Run as a script, this is `durula worker` with the slow one."""

import re
import sys
import time
from functools import cache

from durula.normalizer import Normalizer
from durula.worker.lifetime import load_normalizer
from durula.worker.service import run_worker
from durula.worker.settings import ModelSettings, WorkerSettings

SLOW_POSTS_PER_SECOND = 2500


_load_once = cache(Normalizer.load)


def load_shared(settings):
    """As the worker's own loader, but tests that need no option share one normalizer."""
    return load_normalizer(settings) if settings.model_fields_set & ModelSettings.model_fields.keys() else _load_once()


class StandIn:
    """The real normalizer, but for `normalize_batch`."""

    def __init__(self, settings):
        self.real = load_shared(settings)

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


class _Broken:
    def __init__(self, text):
        self._text = text

    def __getattr__(self, _name):
        raise RuntimeError(self._text)


class BreaksItsResultOnSecrets(StandIn):
    """Its result raises in the worker's own code, as a bug there would, with the post in the message."""

    def normalize_batch(self, texts, *rest):
        results = self.real.normalize_batch(texts, *rest)
        return [_Broken(text) if "gizli" in text else each for text, each in zip(texts, results, strict=True)]


class BreaksTheBatchOnSecrets(StandIn):
    """Once it has seen one, the worker fails in a step that belongs to no one record."""

    def normalize_batch(self, texts, *rest):
        if secrets := [text for text in texts if "gizli" in text]:
            self.usage = _Broken(secrets[0])
        return self.real.normalize_batch(texts, *rest)


if __name__ == "__main__":
    run_worker(WorkerSettings(), Slow)
