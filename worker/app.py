"""The Faust app, whose one agent is the whole way of a batch."""

import logging
from typing import cast

import faust

from .batch import Batch
from .kafka.cluster import Cluster
from .kafka.private.faust_slices import SliceApp
from .kafka.publisher import Delivery
from .kafka.transactions import TransactionFailed
from .monitoring.delivery_report import DeliveryReport
from .monitoring.metrics import WorkerMetrics
from .processor import Processor
from .settings import WorkerSettings

log = logging.getLogger(__name__)


def build_app(
    settings: WorkerSettings,
    cluster: Cluster,
    processor: Processor,
    delivery: Delivery,
    report: DeliveryReport,
    metrics: WorkerMetrics,
) -> SliceApp:
    """Give an app that is ready to start. Its events are batches, and it gets the next when it has acked the last."""
    app = SliceApp(settings, cluster, delivery, metrics)

    @app.agent(app.posts)
    async def normalize_posts(stream: faust.StreamT[Batch]) -> None:
        async for event in cast("faust.Stream[Batch]", stream).noack().events():
            batch: Batch = event.value

            # 1. Find the post in each record. A record that holds none becomes a dead letter.
            with metrics.timing("read"):
                readings = await processor.read(batch)

            # 2. Normalize all the posts at once.
            with metrics.timing("normalize"):
                results = processor.normalize(readings)

            # 3. Make exactly one record to send for each that came.
            with metrics.timing("serialize"):
                outgoing = processor.serialize(batch, readings, results)

            # 4. Send them, and wait until the broker has confirmed every one. Exactly-once delivery commits the batch's
            #    offsets in the same transaction, and after one that failed, reading goes on from the committed offsets.
            with metrics.timing("deliver"):
                try:
                    delivered = await delivery.deliver(outgoing, batch.ends)
                except TransactionFailed as failure:
                    log.warning("A transaction failed, so the partitions are taken over anew: %s", failure)
                    app.consumer.start_over()
                    delivered = failure.committed

            # 5. Only now may at-least-once delivery commit the offsets. Any error above ends the process before this.
            report.add(delivered, batch.fetched_at)
            event.ack()

    return app
