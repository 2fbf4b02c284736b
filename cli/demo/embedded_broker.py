"""librdkafka's in-process cluster: a broker that speaks Kafka's protocol on loopback, with nothing to install."""

import ctypes
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from typing import Any, Self

from confluent_kafka import cimpl

from ...normalizer import DurulaError

# confluent-kafka wraps none of the cluster's functions, but they can be reached through its extension module.
_LIBRARY = ctypes.CDLL(cimpl.__file__)
_PRODUCER = 0


def _call(function: str, returns: type | None, *arguments: object) -> Any:  # noqa: ANN401 - as `returns` says
    call = _LIBRARY[f"rd_kafka_{function}"]
    call.restype = returns
    return call(*arguments)


class EmbeddedBroker:
    """One broker that keeps its data in memory, and only the last 5 MB or so of each partition."""

    def __init__(self) -> None:
        error = ctypes.create_string_buffer(512)
        size = c_size_t(len(error))
        config = c_void_p(_call("conf_new", c_void_p))
        # The client only hosts the cluster, and would print that it has no broker of its own.
        _call("conf_set", c_int, config, b"log_level", b"0", error, size)
        self._host = c_void_p(_call("new", c_void_p, _PRODUCER, config, error, size))
        self._cluster = c_void_p(_call("mock_cluster_new", c_void_p, self._host, 1))
        if not self._cluster:
            raise DurulaError("the embedded broker could not listen on 127.0.0.1")
        self.address: str = self.call("cluster_bootstraps", c_char_p).decode()
        self.call("group_initial_rebalance_delay_ms", None, 0)

    def call(self, function: str, returns: type | None, *arguments: object) -> Any:  # noqa: ANN401 - as `returns` says
        """Call one of the `rd_kafka_mock_*` functions on this cluster."""
        return _call(f"mock_{function}", returns, self._cluster, *arguments)

    def create_topic(self, name: str, partitions: int) -> None:
        self.call("topic_create", c_int, name.encode(), partitions, 1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.call("cluster_destroy", None)
        _call("destroy", None, self._host)
