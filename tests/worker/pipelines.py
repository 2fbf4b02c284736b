"""Real workers, in threads or processes, with topics and a group of their own on a broker."""

import asyncio
import io
import json
import logging
import os
import re
import signal
import subprocess
import sys
import threading
import uuid
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from mode.threads import WorkerThread as FaustThread
from prometheus_client.parser import text_string_to_metric_families

from durula.worker.monitoring.logs import Formatter, Throttle
from durula.worker.service import Service
from durula.worker.settings import WorkerSettings, read_settings
from durula.worker.stop_signal import StopSignal
from tests.worker.brokers import PATIENCE_SECONDS, Reader, wait_until
from tests.worker.stand_ins import load_shared

DURULA = (sys.executable, "-m", "durula.cli")
SLOW_DURULA = (sys.executable, str(Path(__file__).with_name("stand_ins.py")))
TEXT = "slm nasi gidiyo bugun hava cok guzel"

# The clients of a worker that ended in this process complain to asyncio when they are collected, in any thread.
logging.getLogger("asyncio").addHandler(logging.NullHandler())


def environment(settings):
    ours = {f"DURULA_{name.upper()}": str(value) for name, value in settings.items()}
    return {name: value for name, value in os.environ.items() if not name.startswith("DURULA_")} | ours


class Worker:
    """What can be seen of a running worker. A subclass gives its `log`, and its exit `status` once it has ended."""

    def wait_for(self, condition, what):
        def holds():
            ended = self.status is not None
            value = condition()
            assert value or not ended, f"the worker ended before {what}:\n{self.log}"
            return value

        return wait_until(holds, lambda: f"{what}:\n{self.log}")

    def wait_for_log(self, pattern):
        return self.wait_for(lambda: re.search(pattern, self.log), f"{pattern!r} in its log")

    @property
    def address(self):
        return self.wait_for_log(r"/readyz on ([\d.]+:\d+)")[1]

    def get(self, path):
        try:
            with build_opener(ProxyHandler({})).open(f"http://{self.address}{path}", timeout=30) as response:
                return response.status, response.read().decode()
        except HTTPError as error:
            with error:
                return error.code, error.read().decode()

    def wait_for_status(self, path, status):
        self.wait_for(lambda: self.get(path)[0] == status, f"{status} from {path}")

    def wait_until_ready(self):
        self.wait_for_status("/readyz", 200)
        return self

    def samples(self, name):
        families = text_string_to_metric_families(self.get("/metrics")[1])
        return [sample for family in families for sample in family.samples if sample.name == name]

    def metric(self, name, **labels):
        """Give the sum of the series that have these labels."""
        return sum(sample.value for sample in self.samples(name) if labels.items() <= sample.labels.items())

    def wait_for_metric(self, name, least, **labels):
        self.wait_for(lambda: self.metric(name, **labels) >= least, f"{name}{labels} to reach {least}")

    def wait_for_partitions(self, count):
        self.wait_for(lambda: len(self.samples("durula_lag_records")) == count, f"{count} partitions")

    def exit_status(self, timeout=PATIENCE_SECONDS):
        wait_until(lambda: self.status is not None, lambda: f"the worker to end:\n{self.log}", timeout)
        return self.status

    def terminate(self):
        """Do as SIGTERM does, and give the exit status that must follow within 10 s."""
        self.ask_to_stop()
        return self.exit_status(10)


class WorkerProcess(Worker):
    """`durula worker` or `durula serve`, for what needs a process: signals, memory, and the way it ends."""

    def __init__(self, settings, folder, command=DURULA, name="worker"):
        self._log_path = folder / f"worker-{uuid.uuid4().hex[:8]}.log"
        with self._log_path.open("wb") as log:
            self.process = subprocess.Popen(
                [*command, name], env=environment(settings), cwd=folder, stdout=log, stderr=log
            )

    @property
    def log(self):
        return self._log_path.read_text(errors="replace")

    @property
    def status(self):
        return self.process.poll()

    def megabytes(self, kind="Rss"):
        """`Pss` divides the pages that processes share among them, and `VmHWM` is the peak of `Rss`."""
        totals = "".join(Path(f"/proc/{self.process.pid}/{name}").read_text() for name in ("smaps_rollup", "status"))
        return int(re.search(rf"^{kind}:\s+(\d+) kB", totals, re.MULTILINE)[1]) * 1024 / 1e6

    def ask_to_stop(self):
        self.process.send_signal(signal.SIGTERM)

    def kill(self):
        self.process.kill()
        self.process.wait()


class WorkerThread(Worker):
    """The same service in this process, where it starts at once and can be given other parts."""

    def __init__(self, settings, load):
        self.status = None
        self._lines = io.StringIO()
        self._service = None
        self._thread = threading.Thread(target=self._run, args=(read_settings(WorkerSettings, settings), load))
        self._handler = logging.StreamHandler(self._lines)
        self._handler.setFormatter(Formatter(json=False))
        self._handler.addFilter(lambda record: record.name != "asyncio" and self._is_own(threading.current_thread()))
        self._handler.addFilter(Throttle())
        logging.getLogger().addHandler(self._handler)
        logging.getLogger("durula").setLevel(logging.INFO)
        self._loop = asyncio.new_event_loop()
        self._thread.start()

    def _is_own(self, thread):
        return thread is self._thread or (isinstance(thread, FaustThread) and thread.service.parent_loop is self._loop)

    def _run(self, settings, load):
        async def serve():
            self._stop = StopSignal()
            self._service = Service(settings, load)
            return await self._service.run(self._stop)

        status = None
        with suppress(asyncio.CancelledError):
            status = self._loop.run_until_complete(serve())
        logging.getLogger().removeHandler(self._handler)
        end_tasks(self._loop)
        if self._service:
            threading.Thread(target=self._service.http.shutdown, daemon=True).start()
        self.status = status

    @property
    def log(self):
        return self._lines.getvalue()

    def ask_to_stop(self):
        self.wait_for(lambda: self._service, "its start")
        self._stop.note()

    def kill(self):
        while self._thread.is_alive():
            self._loop.call_soon_threadsafe(_cancel_all)
            self._thread.join(0.05)


def _cancel_all():
    for task in asyncio.all_tasks():
        task.cancel()


def end_tasks(loop):
    """Do what the end of a process does to the tasks of a loop, and to those of its Faust threads."""
    threads = [each for each in threading.enumerate() if isinstance(each, FaustThread)]
    threads = [thread for thread in threads if thread.service.parent_loop is loop]
    for thread in threads:
        thread.service._close_thread_loop_on_stop = False
    while any(thread.is_alive() for thread in threads):
        for thread in threads:
            thread.service.thread_loop.call_soon_threadsafe(_cancel_all)
        _cancel_and_run(loop)
    for each in [*(thread.service.thread_loop for thread in threads), loop]:
        while asyncio.all_tasks(each):
            _cancel_and_run(each)


def _cancel_and_run(loop):
    loop.call_soon(_cancel_all)
    loop.call_later(0.005, loop.stop)
    loop.run_forever()


class Pipeline:
    """Three topics, a group, and the workers started on them, which end with the `with` block."""

    def __init__(self, broker, folder, session_timeout=6):
        self.broker = broker
        self.group = f"durula-{uuid.uuid4().hex[:10]}"
        self.input, self.output, self.dead = (f"{self.group}.{name}" for name in ("raw", "normalized", "dead"))
        self.sent = 0
        self.logs = []
        self._folder = folder
        self._session_timeout = session_timeout
        self._workers = []
        self._readers = {}
        self._producer = None

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        for worker in self._workers:
            self.logs.append(worker.log)
            worker.kill()
        for reader in self._readers.values():
            reader.close()

    def create_topics(self, partitions=4, output_partitions=None, **config_of):
        """`config_of` may have the settings of the topics `input`, `output` and `dead`."""
        self.partitions = partitions
        self.broker.create_topic(self.input, partitions, config_of.get("input"))
        self.broker.create_topic(self.output, output_partitions or partitions, config_of.get("output"))
        self.broker.create_topic(self.dead, partitions, config_of.get("dead"))
        return self

    @property
    def settings(self):
        names = {"group": self.group, "input_topic": self.input, "dead_letter_topic": self.dead}
        names |= {"output_topic": self.output}
        return self.broker.settings | names | {"metrics_port": 0, "session_timeout": self._session_timeout}

    def start(self, load=load_shared, **settings):
        """Run a worker in this process. `load` gives its normalizer."""
        self._workers.append(WorkerThread(self.settings | settings, load))
        return self._workers[-1]

    def spawn(self, command=DURULA, **settings):
        self._workers.append(WorkerProcess(self.settings | settings, self._folder, command))
        return self._workers[-1]

    @property
    def producer(self):
        if self._producer is None:
            self._producer = self.broker.producer()
        return self._producer

    def send(self, *values, partition=0, topic=None, **details):
        """Send bytes and None as they are, and anything else as JSON."""
        for value in values:
            data = value if value is None or isinstance(value, bytes) else json.dumps(value).encode()
            self.producer.produce(topic or self.input, data, partition=partition, **details)
        assert self.producer.flush(PATIENCE_SECONDS) == 0

    def send_numbered(self, count, text=TEXT, producer=None):
        """Send posts whose ids go on from the last call's, under 20 keys that each stay on one partition."""
        producer = self.producer if producer is None else producer
        for number in range(self.sent, self.sent + count):
            value = json.dumps({"id": str(number), "text": text}).encode()
            producer.produce(self.input, value, b"key-%d" % (number % 20), partition=number % 20 % self.partitions)
            if number % 10_000 == 9_999:
                producer.flush(PATIENCE_SECONDS)
        assert producer.flush(PATIENCE_SECONDS) == 0
        self.sent += count

    def reader(self, topic, **config):
        if topic not in self._readers:
            self._readers[topic] = Reader(self.broker, topic, **config)
        return self._readers[topic]

    def results(self, count):
        return [json.loads(message.value()) for message in self.reader(self.output).at_least(count)]

    def dead_letters(self, count):
        return self.reader(self.dead).at_least(count)

    def committed(self):
        return self.broker.committed(self.group, self.input)

    def assert_all_arrive(self):
        """Wait for every numbered post, check that each key's posts first came in order, and count duplicates."""
        reader, tally = self.reader(self.output), Tally()

        def complete(messages):
            tally.add(messages[tally.records :])
            return len(tally.numbers) >= self.sent

        reader.until(complete, f"{self.sent} distinct posts")
        assert tally.numbers == set(range(self.sent))
        assert not tally.out_of_order
        return tally.duplicates


class Tally:
    """Keeps count of the results of numbered posts."""

    def __init__(self):
        self.records = 0
        self.out_of_order = 0
        self.numbers = set()
        self._latest = defaultdict(int)

    def add(self, messages):
        self.records += len(messages)
        for message in messages:
            number = int(json.loads(message.value())["id"])
            if number not in self.numbers:
                self.numbers.add(number)
                self.out_of_order += number < self._latest[message.key()]
                self._latest[message.key()] = number

    @property
    def duplicates(self):
        return self.records - len(self.numbers)
