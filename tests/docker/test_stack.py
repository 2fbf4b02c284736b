"""The image's steps and the compose file, as far as they can be checked without a Docker engine."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from durula.worker.settings import WorkerSettings, variable_of

pytestmark = pytest.mark.programs

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "docker/Dockerfile").read_text()


@pytest.fixture(scope="module")
def services():
    command = ["docker-compose", "-f", ROOT / "docker/compose.yaml", "config", "--format", "json"]
    return json.loads(subprocess.check_output(command))["services"]


def test_the_build_stage_installs_a_working_command_from_what_it_copies(tmp_path):
    source, venv = tmp_path / "src", tmp_path / "venv"
    source.mkdir()
    let_in = re.findall(r"(?m)^!(.+)", (ROOT / "docker/Dockerfile.dockerignore").read_text())
    env = os.environ | {"VENV": str(venv), "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for instruction, arguments in re.findall(r"(?m)^(COPY|RUN) (.+)", DOCKERFILE.rpartition("\nFROM")[0]):
        if instruction == "RUN":
            subprocess.run(["sh", "-c", arguments], cwd=source, env=env, check=True)
            continue
        *names, target = arguments.split()
        for name in names:
            assert name in let_in
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / target)
    shutil.rmtree(source)  # the image keeps the venv alone
    output = subprocess.check_output([venv / "bin/durula", "normalize"], input=b"cok guzel", cwd=tmp_path)
    assert output.decode() == "Çok güzel\n"
    subprocess.run(
        [venv / "bin/python", "-c", "import durula.worker.service, durula.worker.registry, durula.cli.demo.run"],
        cwd=tmp_path,
        check=True,
    )


def test_every_port_is_on_loopback(services):
    assert {port.get("host_ip") for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}


def test_every_mounted_file_exists_and_is_read_only(services):
    volumes = [volume for service in services.values() for volume in service.get("volumes", [])]
    assert volumes
    assert all(Path(volume["source"]).exists() and volume["read_only"] for volume in volumes)


def test_the_variables_that_are_set_are_settings_and_lead_to_the_broker(services):
    environment = services["worker"]["environment"]
    named = {*environment, *re.findall(r"DURULA_\w+", DOCKERFILE)}
    assert named <= set(map(variable_of, WorkerSettings.model_fields))
    assert f"://{environment['DURULA_BROKERS']}," in services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
