"""Tokens for MSK's IAM. No MSK cluster has checked them: this holds their form to AWS's signing scheme."""

import asyncio
import base64
from urllib.parse import parse_qs, urlsplit

from durula.worker.kafka.security import security_of
from durula.worker.settings import KafkaSettings


def test_msk_token_is_a_signed_request_to_connect(monkeypatch, tmp_path):
    made_up = {"ACCESS_KEY_ID": "AKIAMADEUP", "SECRET_ACCESS_KEY": "gizli", "EC2_METADATA_DISABLED": "true"}
    for name, value in (
        made_up | {"CONFIG_FILE": tmp_path / "none", "SHARED_CREDENTIALS_FILE": tmp_path / "none"}
    ).items():
        monkeypatch.setenv(f"AWS_{name}", str(value))
    monkeypatch.delenv("AWS_PROFILE", raising=False)
    security = security_of(KafkaSettings(sasl_mechanism="oauthbearer", msk_region="eu-central-1"))

    assert (security["security_protocol"], security["sasl_mechanism"]) == ("SASL_SSL", "OAUTHBEARER")
    token = asyncio.run(security["sasl_oauth_token_provider"].token())
    query = parse_qs(urlsplit(base64.urlsafe_b64decode(f"{token}==").decode()).query)
    assert query["Action"] == ["kafka-cluster:Connect"]
    key, _day, *scope = query["X-Amz-Credential"][0].split("/")
    assert (key, scope) == ("AKIAMADEUP", ["eu-central-1", "kafka-cluster", "aws4_request"])
    assert len(query["X-Amz-Signature"][0]) == 64
