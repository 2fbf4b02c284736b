"""The agent, with a delivery that confirms only when the test says so."""

import asyncio

import pytest

from durula.normalizer import DurulaError, Normalizer
from durula.worker.app import build_app
from durula.worker.kafka.cluster import Cluster
from durula.worker.monitoring.delivery_report import DeliveryReport
from durula.worker.monitoring.metrics import WorkerMetrics
from durula.worker.processor import Processor
from durula.worker.settings import WorkerSettings
from tests.worker.brokers import PATIENCE_SECONDS
from tests.worker.pipelines import end_tasks


class HeldDelivery:
    commits_offsets = False

    def __init__(self):
        self.sends = asyncio.Queue()

    async def take_over(self, partitions):
        pass

    async def deliver(self, records, _ends):
        if not records:
            return []
        confirmation = asyncio.Future()
        self.sends.put_nowait((records, confirmation))
        await confirmation
        return records


@pytest.fixture
def drive(faulty):
    """Run a scenario beside the app, which has 2,500 posts to read."""
    faulty.create_topics(1).send_numbered(2500)
    loop = asyncio.new_event_loop()

    async def run(scenario):
        settings, delivery = WorkerSettings(**faulty.settings), HeldDelivery()
        metrics = WorkerMetrics(settings.group, settings.input_topic)
        processor = Processor(settings, Normalizer.load(), metrics)
        app = build_app(settings, Cluster(settings), processor, delivery, DeliveryReport(metrics), metrics)
        await app.start()
        await scenario(app.consumer, asyncio.create_task(app.consumer.pump()), delivery.sends)

    yield lambda scenario: loop.run_until_complete(asyncio.wait_for(run(scenario), PATIENCE_SECONDS))
    end_tasks(loop)


def test_offsets_follow_the_confirmation_and_one_batch_is_in_flight(faulty, drive):
    async def scenario(consumer, _pump, sends):
        first, confirmation = await sends.get()
        await consumer.commit()
        assert (faulty.committed(), sends.qsize()) == (0, 0)

        confirmation.set_result(None)
        second, _ = await sends.get()
        await consumer.commit()
        assert faulty.committed() == len(first) == second[0].source.offset

    drive(scenario)


def test_failed_send_ends_the_agent_with_its_batch_uncommitted(faulty, drive):
    async def scenario(consumer, pump, sends):
        first, confirmation = await sends.get()
        confirmation.set_result(None)
        (await sends.get())[1].set_exception(DurulaError("refused"))
        with pytest.raises(DurulaError, match="refused"):
            await pump
        await consumer.retire()
        assert (faulty.committed(), sends.qsize()) == (len(first), 0)

    drive(scenario)


def test_hand_over_waits_for_the_batch_in_flight_and_starts_no_other(faulty, drive):
    async def scenario(consumer, pump, sends):
        first, confirmation = await sends.get()
        retiring = asyncio.create_task(consumer.retire())
        assert not (await asyncio.wait([retiring], timeout=0.1))[0]

        confirmation.set_result(None)
        await asyncio.gather(retiring, pump)
        assert (faulty.committed(), sends.qsize()) == (len(first), 0)

    drive(scenario)
