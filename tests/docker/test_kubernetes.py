"""The manifests, as far as they can be checked without a cluster."""

from importlib import import_module
from pathlib import Path, PurePosixPath

import pytest
import yaml

from durula.normalizer import Normalizer
from durula.worker.settings import WorkerSettings, variable_of

pytestmark = pytest.mark.programs

FILES = sorted((Path(__file__).parents[2] / "docker/kubernetes").glob("*.yaml"))
OBJECTS = {
    (each["kind"], each["metadata"]["name"]): each for file in FILES for each in yaml.safe_load_all(file.read_bytes())
}
KUBERNETES_VERSION = "1.33"
# Classes that are generated from the definitions of these custom resources.
MODELS = {"keda.sh/v1alpha1": "keda.v1alpha1", "monitoring.coreos.com/v1": "prometheus_operator.v1"}

TEMPLATE = OBJECTS["Deployment", "durula-worker"]["spec"]["template"]
(CONTAINER,) = TEMPLATE["spec"]["containers"]
VARIABLES = OBJECTS["ConfigMap", "durula-settings"]["data"]


@pytest.mark.parametrize("name", OBJECTS, ids="/".join)
def test_object_fits_its_schema_with_no_unknown_field(name):
    manifest = OBJECTS[name]
    if module := MODELS.get(manifest["apiVersion"]):
        model = getattr(import_module(f"cloudcoil.models.{module}"), manifest["kind"])
        model.model_validate(manifest, extra="forbid")
    else:
        import_module("kubernetes_validate").validate(manifest, KUBERNETES_VERSION, strict=True)


def test_worker_takes_the_settings_and_finds_its_files_in_the_volumes(tmp_path, monkeypatch):
    secret_keys = [ref["key"] for ref in OBJECTS["TriggerAuthentication", "durula-kafka"]["spec"]["secretTargetRef"]]
    volumes = {volume["name"]: volume for volume in TEMPLATE["spec"]["volumes"]}
    for mount in CONTAINER["volumeMounts"]:
        volume, folder = volumes[mount["name"]], tmp_path / PurePosixPath(mount["mountPath"]).relative_to("/")
        files = OBJECTS["ConfigMap", volume["configMap"]["name"]]["data"] if "configMap" in volume else {}
        folder.mkdir(parents=True)
        for name, text in (dict.fromkeys(secret_keys, "") if "secret" in volume else files).items():
            (folder / name).write_text(text, encoding="utf-8")
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, f"{tmp_path}{value}" if value.startswith("/") else value)

    assert set(VARIABLES) <= set(map(variable_of, WorkerSettings.model_fields))
    settings = WorkerSettings()
    assert Normalizer.load(dictionary=settings.dictionary, case="lower").normalize("krg").text == "kargo"
    assert CONTAINER["ports"] == [{"name": "metrics", "containerPort": settings.metrics_port}]


def test_monitor_and_scaler_point_at_the_worker():
    monitor = OBJECTS["PodMonitor", "durula"]["spec"]
    assert monitor["selector"]["matchLabels"] == TEMPLATE["metadata"]["labels"]
    assert TEMPLATE["metadata"]["labels"][monitor["jobLabel"]] == "durula"

    scaler = OBJECTS["ScaledObject", "durula-worker"]["spec"]
    assert ("Deployment", scaler["scaleTargetRef"]["name"]) in OBJECTS
    trigger = scaler["triggers"][0]["metadata"]
    watched = [trigger[name] for name in ("bootstrapServers", "consumerGroup", "topic")]
    assert watched == [VARIABLES[variable_of(name)] for name in ("brokers", "group", "input_topic")]
