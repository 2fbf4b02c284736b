"""Measures `durula serve` under single-post requests at a steady rate, from a cold cache. Needs Linux.

python -m benchmarks.serve POSTS [--rate 1000]
"""

import argparse
import asyncio
import re
import statistics
import tempfile
import time
from pathlib import Path

import orjson

from benchmarks.report import read_posts
from tests.worker.pipelines import DURULA, WorkerProcess

SECONDS = 10


async def latencies_of(address, posts, rate):
    """Send on time whatever the answers do, with a new connection where all are busy."""
    idle = []

    async def ask(text):
        started, body = time.perf_counter(), orjson.dumps({"text": text})
        reader, writer = idle.pop() if idle else await asyncio.open_connection(*address.split(":"))
        writer.write(b"POST /normalize HTTP/1.1\r\nHost: durula\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))
        head = await reader.readuntil(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 200"), head
        await reader.readexactly(int(re.search(rb"Content-Length: (\d+)", head)[1]))
        idle.append((reader, writer))
        return time.perf_counter() - started

    start, requests = time.perf_counter(), []
    for number in range(rate * SECONDS):
        await asyncio.sleep(start + number / rate - time.perf_counter())
        requests.append(asyncio.create_task(ask(posts[number % len(posts)])))
    latencies = await asyncio.gather(*requests)
    for _, writer in idle:
        writer.close()
    return latencies


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("posts", help="a file of posts, one a line, plain or .xz")
    parser.add_argument("--rate", type=int, default=1000, help="requests a second")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        server = WorkerProcess({"port": 0}, Path(folder), DURULA, "serve")
        try:
            before = server.wait_until_ready().metric("process_cpu_seconds_total")
            latencies = asyncio.run(latencies_of(server.address, read_posts(options.posts), options.rate))
            cpu_seconds = server.metric("process_cpu_seconds_total") - before
        finally:
            server.kill()
    cuts = statistics.quantiles(latencies, n=100, method="inclusive")
    print(f"At {options.rate:,} requests a second: p50 {cuts[49] * 1000:.1f} ms, p99 {cuts[98] * 1000:.1f} ms")
    print(f"The server used {cpu_seconds / len(latencies) * 1e6:.0f} µs of CPU time for each")


if __name__ == "__main__":
    main()
