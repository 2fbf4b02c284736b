"""Sends the sample posts to the input topic over and over, so that the dashboard has something to show."""

import itertools
import time

import orjson
from confluent_kafka import Producer

from durula.cli.demo.run import SAMPLE_POSTS
from durula.worker.settings import KafkaSettings

POSTS_PER_SECOND = 20


def main() -> None:
    settings = KafkaSettings()
    producer = Producer({"bootstrap.servers": settings.brokers})
    texts = itertools.cycle(SAMPLE_POSTS.read_text(encoding="utf-8").splitlines())
    for number, text in enumerate(texts):
        producer.produce(settings.input_topic[0], orjson.dumps({"id": number, "text": text}), key=str(number))
        producer.flush()  # waits out an outage, where a growing queue would end in an error
        time.sleep(1 / POSTS_PER_SECOND)


if __name__ == "__main__":
    main()
