"""Which timestamps a record may keep. Kafka's retention goes by them, so an old one has its record deleted at once."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

_HOUR_MS = 3_600_000
_LEAST_LIFE_MS = 24 * _HOUR_MS


@dataclass(frozen=True, slots=True)
class KeptTimestamps:
    """How far behind and ahead of the present they may be. The defaults serve a topic whose settings are hidden."""

    behind_ms: float = _HOUR_MS
    ahead_ms: float = _HOUR_MS

    @classmethod
    def of_topic(cls, config: Mapping[str, str | None]) -> "KeptTimestamps":
        """Leave each record a day to be read, or half the retention if that is shorter."""

        def limit(name: str) -> float:
            milliseconds = int(config.get(name) or -1)
            return math.inf if milliseconds < 0 else milliseconds

        retention = limit("retention.ms") if "delete" in (config.get("cleanup.policy") or "delete") else math.inf
        either_way = limit("message.timestamp.difference.max.ms")  # before Kafka 3.6
        return cls(
            min(retention - min(_LEAST_LIFE_MS, retention / 2), limit("message.timestamp.before.max.ms"), either_way),
            min(limit("message.timestamp.after.max.ms"), either_way),
        )

    def bounds(self, now: float) -> tuple[float, float]:
        """Give the oldest and the newest, for a time in seconds."""
        return max(now * 1000 - self.behind_ms, 0), now * 1000 + self.ahead_ms
