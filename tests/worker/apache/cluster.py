"""Apache Kafka on loopback, from the jars that `make kafka` fetches. Its data goes when it ends.

python -m tests.worker.apache.cluster [--port 9092]
"""

import argparse
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.worker.brokers import PATIENCE_SECONDS, Broker, free_port, wait_until

JARS = Path(os.environ.get("DURULA_TEST_KAFKA_JARS") or Path(__file__).parents[3] / ".kafka")
SMALL_JVM = ("-Xmx400m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
CLUSTER_ID = "ZHVydWxhLWxvY2FsLWthZg"
CONTROLLER_ID = 0
START_SECONDS = 180
SMALL_AND_QUICK = {
    "offsets.topic.num.partitions": 3,
    "transaction.state.log.num.partitions": 3,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "broker.heartbeat.interval.ms": 500,
    "log.cleaner.dedupe.buffer.size": 4_000_000,
}


class Node:
    """One JVM."""

    def __init__(self, folder, port, config, options):
        self.port = port
        self.process = None
        self._log = folder / f"{config['node.id']}.log"
        self._properties = folder / f"{config['node.id']}.properties"
        config = config | {"log.dirs": folder / str(config["node.id"])}
        self._properties.write_text("".join(f"{name}={value}\n" for name, value in config.items()))
        self._java = ["java", *SMALL_JVM, *options, "-cp", f"{JARS}/*"]

    def format(self):
        command = [*self._java, "kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", self._properties]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self):
        with self._log.open("wb") as log:
            self.process = subprocess.Popen([*self._java, "kafka.Kafka", self._properties], stdout=log, stderr=log)
        return self

    def wait_until_up(self):
        def is_up():
            log = self._log.read_text(errors="replace")
            assert self.process.poll() is None, "Kafka ended:\n" + "\n".join(re.findall(".*(?:ERROR|Exception).*", log))
            return "Kafka Server started" in log

        wait_until(is_up, "Kafka to start", START_SECONDS)

    def stop(self):
        """Let it hand its partitions over first."""
        self.process.terminate()
        self.process.wait(PATIENCE_SECONDS)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def restart(self):
        self.stop()
        self.start().wait_until_up()


class Kafka(Broker):
    """One node, or several brokers and a controller apart from them. `listeners` are further ports, by protocol."""

    may_retry = True

    def __init__(self, brokers=1, port=None, config=None, listeners=None, java_options=()):
        self._folder = Path(tempfile.mkdtemp(prefix="durula-kafka-"))
        controller_port = free_port()
        controller = {"CONTROLLER": controller_port}
        protocols = ("PLAINTEXT", *(listeners or ()))
        shared = SMALL_AND_QUICK | {
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": f"{CONTROLLER_ID}@127.0.0.1:{controller_port}",
            "listener.security.protocol.map": ",".join(["CONTROLLER:PLAINTEXT", *(f"{p}:{p}" for p in protocols)]),
            "default.replication.factor": brokers,
            "offsets.topic.replication.factor": brokers,
            "transaction.state.log.replication.factor": brokers,
            "transaction.state.log.min.isr": min(brokers, 2),
            "min.insync.replicas": min(brokers, 2),
        }

        def node(number, roles, ports):
            addresses = ",".join(f"{name}://127.0.0.1:{each}" for name, each in ports.items())
            own = {"node.id": number, "process.roles": roles, "listeners": addresses}
            return Node(self._folder, ports.get("PLAINTEXT"), shared | own | (config or {}), java_options)

        if brokers == 1:
            ports = {"PLAINTEXT": port or free_port(), **controller, **(listeners or {})}
            self.brokers = {CONTROLLER_ID: node(CONTROLLER_ID, "broker,controller", ports)}
            self._nodes = [*self.brokers.values()]
        else:
            self.brokers = {each: node(each, "broker", {"PLAINTEXT": free_port()}) for each in range(1, brokers + 1)}
            self._nodes = [node(CONTROLLER_ID, "controller", controller), *self.brokers.values()]
        super().__init__(",".join(f"127.0.0.1:{broker.port}" for broker in self.brokers.values()))

    @property
    def node(self):
        (only,) = self.brokers.values()
        return only

    def __enter__(self):
        assert any(JARS.glob("*.jar")), f"no jars in {JARS}; run `make kafka-jars`"
        try:
            for node in self._nodes:
                node.format()
                node.start()
            for node in self._nodes:
                node.wait_until_up()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_error):
        for node in self._nodes:
            node.kill()
        shutil.rmtree(self._folder)

    @contextmanager
    def paused(self):
        self.node.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.node.process.send_signal(signal.SIGCONT)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--port", type=int, default=9092)
    port = parser.parse_args().port
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        parser.error(f"cannot listen on port {port}: {error.strerror}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), Kafka(port=port, config={"num.partitions": 4}) as kafka:
        print(f"Kafka listens on {kafka.address}. Ctrl-C stops it, and deletes its data.", flush=True)
        kafka.node.process.wait()


if __name__ == "__main__":
    main()
