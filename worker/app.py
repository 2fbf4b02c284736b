"""The Faust app, whose one agent is the whole way of a batch."""

from typing import cast

import faust

from .batch import Batch
from .kafka.cluster import Cluster
from .kafka.private.faust_slices import SliceApp
from .kafka.publisher import Publisher
from .monitoring.delivery_report import DeliveryReport
from .monitoring.metrics import Metrics
from .processor import Processor
from .settings import WorkerSettings


def build_app(
    settings: WorkerSettings,
    cluster: Cluster,
    processor: Processor,
    publisher: Publisher,
    report: DeliveryReport,
    metrics: Metrics,
) -> SliceApp:
    """Give an app that is ready to start. Its events are batches, and it gets the next when it has acked the last."""
    app = SliceApp(settings, cluster, metrics)

    @app.agent(app.posts)
    async def normalize_posts(stream: faust.StreamT[Batch]) -> None:
        async for event in cast("faust.Stream[Batch]", stream).noack().events():
            batch: Batch = event.value

            # 1. Find the post in each record. A record that holds none becomes a dead letter.
            with metrics.timing("read"):
                readings = processor.read(batch)

            # 2. Normalize all the posts at once.
            with metrics.timing("normalize"):
                results = processor.normalize(readings)

            # 3. Make exactly one record to send for each that came.
            with metrics.timing("serialize"):
                outgoing = processor.serialize(batch, readings, results)

            # 4. Send them, and wait until the broker has confirmed every one.
            with metrics.timing("deliver"):
                delivered = await publisher.publish(outgoing)

            # 5. Only now may the batch's offsets be committed. An error in any step ends the process before this.
            report.add(delivered, batch.fetched_at)
            event.ack()

    return app
