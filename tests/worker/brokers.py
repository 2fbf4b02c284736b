"""Brokers on loopback, and a client of them that shares no code with the worker: librdkafka."""

import ctypes
import json
import socket
import time
import uuid
from contextlib import closing, contextmanager, suppress
from functools import cached_property

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource, NewTopic

from durula.cli.demo.embedded_broker import EmbeddedBroker

PATIENCE_SECONDS = 90
PRODUCE, FETCH, OFFSET_COMMIT, OFFSET_FETCH, JOIN_GROUP = 0, 1, 8, 9, 11


def wait_until(condition, what, timeout=PATIENCE_SECONDS):
    """Give the condition's first true value. `what` is a description, or a function that gives one."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {what() if callable(what) else what}")
        time.sleep(0.02)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Broker:
    """Any Kafka."""

    # An idempotent producer takes half a second to start, and is needed only where a send may be repeated.
    may_retry = False

    def __init__(self, address):
        self.address = address
        # Those that a worker needs for it.
        self.settings = {"brokers": address}
        self.client_config = {"bootstrap.servers": address, "log_level": 0, "reconnect.backoff.max.ms": 500}
        self.client_config |= {"retry.backoff.ms": 10, "socket.nagle.disable": True}

    @cached_property
    def admin(self):
        return AdminClient(self.client_config)

    def create_topic(self, name, partitions, config=None, **placement):
        topic = NewTopic(
            name, partitions, config={key: str(value) for key, value in (config or {}).items()}, **placement
        )
        self.admin.create_topics([topic])[name].result(PATIENCE_SECONDS)
        wait_until(lambda: self.describe(name) and self.earliest(name) == 0, f"topic {name}")

    def configure(self, topic, config):
        wanted = {name: str(value) for name, value in config.items()}
        entries = [ConfigEntry(*entry, incremental_operation=AlterConfigOpType.SET) for entry in wanted.items()]
        resource = ConfigResource("topic", topic, incremental_configs=entries)
        self.admin.incremental_alter_configs([resource])[resource].result(PATIENCE_SECONDS)
        wait_until(lambda: wanted.items() <= self.config_of(topic).items(), f"the settings of {topic}")

    def config_of(self, topic):
        (found,) = self.admin.describe_configs([ConfigResource("topic", topic)]).values()
        return {name: entry.value for name, entry in found.result(PATIENCE_SECONDS).items()}

    def describe(self, topic):
        """Give the topic's partitions by number, or None. Asking for all topics makes no broker create it."""

        def topics():
            with suppress(KafkaException):  # the broker that was asked may just have died
                return [self.admin.list_topics(timeout=10).topics]

        found = wait_until(topics, "a broker")[0].get(topic)
        return found and found.partitions

    def producer(self, **config):
        """It lingers, so that what is sent before one flush makes one batch."""
        defaults = {
            "message.max.bytes": 10_000_000,
            "enable.idempotence": self.may_retry,
            "max.in.flight": 1,
            "linger.ms": 1000,
        }
        producer = Producer(self.client_config | defaults | config)
        producer.list_topics(timeout=PATIENCE_SECONDS)
        return producer

    def transactional_producer(self, transactional_id):
        producer = self.producer(
            **{"enable.idempotence": True, "transactional.id": transactional_id, "transaction.timeout.ms": 300_000}
        )
        producer.init_transactions(PATIENCE_SECONDS)
        return producer

    def read(self, topic, count, **config):
        with closing(Reader(self, topic, **config)) as reader:
            return reader.at_least(count)

    def bytes_to_read(self, topic, count):
        """Give the bytes that cross the network while a topic's first records are read."""
        reports = []
        reader = Reader(self, topic, **{"statistics.interval.ms": 50, "stats_cb": reports.append})
        reader.at_least(count)
        reports.clear()
        reader.until(lambda _messages: len(reports) > 1, "statistics")
        reader.close()
        return json.loads(reports[-1])["rx_bytes"]

    def committed(self, group, topic):
        """Give the sum of a group's committed offsets."""
        with self._outside(group) as consumer:
            partitions = [TopicPartition(topic, number) for number in self.describe(topic)]
            return sum(max(found.offset, 0) for found in consumer.committed(partitions, timeout=PATIENCE_SECONDS))

    def commit(self, group, topic, partition, offset):
        with self._outside(group) as consumer:
            consumer.commit(offsets=[TopicPartition(topic, partition, offset)], asynchronous=False)

    def earliest(self, topic):
        """Give the first offset of the first partition, or None while it has no leader."""
        with self._outside("none") as consumer, suppress(KafkaException):
            return consumer.get_watermark_offsets(TopicPartition(topic, 0), PATIENCE_SECONDS)[0]

    def _outside(self, group):
        """A consumer that never joins, and does not wait for open transactions."""
        return closing(Consumer(self.client_config | {"group.id": group, "isolation.level": "read_uncommitted"}))


class FaultyBroker(Broker):
    """librdkafka's cluster, which can be told to fail."""

    def __init__(self):
        self._cluster = EmbeddedBroker()
        super().__init__(self._cluster.address)
        # It holds an empty fetch for the whole wait.
        self.settings["fetch_wait_ms"] = 30

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._cluster.__exit__(*error)

    def create_topic(self, name, partitions, _config=None):
        self._cluster.create_topic(name, partitions)

    def answer(self, request, *error_codes):
        """Answer the next requests of one kind with these Kafka errors, where 0 is none."""
        codes = (ctypes.c_int * len(error_codes))(*error_codes)
        self._cluster.call("push_request_errors_array", None, request, ctypes.c_size_t(len(codes)), codes)

    @contextmanager
    def failing(self, request, error_code):
        self.answer(request, *[error_code] * 200_000)
        try:
            yield
        finally:
            self._cluster.call("clear_request_errors", None, request)

    def refuse_topic(self, name, error_code):
        self._cluster.call("topic_set_error", None, name.encode(), error_code)


class Reader:
    """Reads a whole topic from its start, outside any group."""

    def __init__(self, broker, topic, **config):
        defaults = {"group.id": f"reader-{uuid.uuid4().hex}", "enable.auto.commit": False, "fetch.wait.max.ms": 20}
        defaults |= {"auto.offset.reset": "earliest", "fetch.queue.backoff.ms": 20, "fetch.error.backoff.ms": 100}
        self._consumer = Consumer(broker.client_config | defaults | config)
        # Asking first spares the consumer a wait for the partitions' leaders.
        partitions = self._consumer.list_topics(topic, PATIENCE_SECONDS).topics[topic].partitions
        self._consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in partitions])
        self.topic = topic
        self.messages = []

    def take(self, timeout=0.1, most=10_000):
        """Give the messages that have come since the last call, without keeping them."""
        return [message for message in self._consumer.consume(most, timeout) if not message.error()]

    def until(self, condition, what):
        """Keep messages until the condition holds for all of them, and give them."""

        def holds():
            self.messages += self.take(0.02)
            return condition(self.messages)

        wait_until(holds, lambda: f"{what} in {self.topic}, which has {len(self.messages)} records")
        return self.messages

    def at_least(self, count):
        return self.until(lambda messages: len(messages) >= count, f"{count} records")

    def close(self):
        self._consumer.close()
