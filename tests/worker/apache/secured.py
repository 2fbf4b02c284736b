"""A broker with a listener for each kind of login, its certificates, and an OIDC provider whose tokens it trusts."""

import base64
import json
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from tests.worker.apache.cluster import Kafka
from tests.worker.brokers import free_port

USER = "durula"
SECRET = "gizli-parola"  # noqa: S105 - made up for these tests
# The most that Event Hubs takes. Kafka too hangs up on a larger request.
MAX_REQUEST_BYTES = 1_046_528
_SECURITY = "org.apache.kafka.common.security"


def make_certificates(folder):
    """Write ca.pem, and server.pem and client.pem that it signs, each with its .key; and a stranger.pem."""

    def issue(name, *options):
        command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-days", "2"]
        files = ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
        subprocess.run([*command, *files, *options], cwd=folder, check=True, capture_output=True)

    signed = ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
    for authority in ("ca", "stranger"):
        issue(authority, "-nodes", "-addext", "keyUsage=keyCertSign")
    issue("server", "-nodes", *signed, "-addext", "subjectAltName=IP:127.0.0.1")
    issue("client", "-passout", f"pass:{SECRET}", *signed)
    (folder / "keystore.pem").write_text((folder / "server.key").read_text() + (folder / "server.pem").read_text())
    (folder / "secret").write_text(f"{SECRET}\n")


def _base64(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


class OidcProvider(ThreadingHTTPServer):
    """Grants signed tokens by client credentials. Their audience is the scope that was asked for."""

    def __init__(self, life_seconds):
        super().__init__(("127.0.0.1", 0), _TokenHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/token"
        self.life_seconds = life_seconds
        self.granted = 0
        self._key = rsa.generate_private_key(65537, 2048)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def keys(self):
        modulus = self._key.public_key().public_numbers().n.to_bytes(256)
        return {"keys": [{"kty": "RSA", "kid": "1", "alg": "RS256", "e": "AQAB", "n": _base64(modulus)}]}

    def grant(self, audience):
        self.granted += 1
        now = int(time.time())
        claims = {"iss": self.url, "sub": USER, "aud": audience, "iat": now, "exp": now + self.life_seconds}
        parts = {"alg": "RS256", "kid": "1"}, claims
        signed = ".".join(_base64(json.dumps(part).encode()) for part in parts)
        signature = self._key.sign(signed.encode(), padding.PKCS1v15(), hashes.SHA256())
        return {"access_token": f"{signed}.{_base64(signature)}", "expires_in": self.life_seconds}


class _TokenHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        login = f"Basic {base64.b64encode(f'{USER}:{SECRET}'.encode()).decode()}"
        allowed = self.headers["Authorization"] == login and form["grant_type"] == ["client_credentials"]
        self.send_response(200 if allowed else 401)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.grant(form["scope"][0]) if allowed else {}).encode())

    def log_message(self, *_arguments):
        pass


class SecuredKafka(Kafka):
    """On the plain listener anything is allowed. On the others, a user may do only what its ACLs say."""

    def __init__(self, folder, oidc):
        make_certificates(folder)
        (folder / "keys.json").write_text(json.dumps(oidc.keys()))
        self.files, self.oidc = folder, oidc
        self.ports = {protocol: free_port() for protocol in ("SSL", "SASL_PLAINTEXT", "SASL_SSL")}
        keys, plain, tls = f"file:{folder}/keys.json", "listener.name.sasl_plaintext", "listener.name.sasl_ssl"
        scram = f"{_SECURITY}.scram.ScramLoginModule required;"
        config = {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": folder / "keystore.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": folder / "ca.pem",
            "listener.name.ssl.ssl.client.auth": "required",
            f"{plain}.sasl.enabled.mechanisms": "SCRAM-SHA-256,OAUTHBEARER",
            f"{plain}.scram-sha-256.sasl.jaas.config": scram,
            f"{plain}.oauthbearer.sasl.jaas.config": f"{_SECURITY}.oauthbearer.OAuthBearerLoginModule required;",
            f"{plain}.oauthbearer.sasl.server.callback.handler.class": (
                f"{_SECURITY}.oauthbearer.OAuthBearerValidatorCallbackHandler"
            ),
            # A connection then ends with its token.
            f"{plain}.oauthbearer.connections.max.reauth.ms": 3_600_000,
            "sasl.oauthbearer.jwks.endpoint.url": keys,
            "sasl.oauthbearer.expected.audience": "kafka",
            "sasl.oauthbearer.expected.issuer": oidc.url,
            # Kafka 4.1's default one lets a token for another audience in.
            "sasl.oauthbearer.jwt.validator.class": f"{_SECURITY}.oauthbearer.BrokerJwtValidator",
            f"{tls}.sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
            f"{tls}.scram-sha-512.sasl.jaas.config": scram,
            f"{tls}.plain.sasl.jaas.config": f'{_SECURITY}.plain.PlainLoginModule required user_{USER}="{SECRET}";',
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
            "socket.request.max.bytes": MAX_REQUEST_BYTES,
            "log.initial.task.delay.ms": 100,
            "log.retention.check.interval.ms": 500,
        }
        allowed = f"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={keys}"
        super().__init__(config=config, listeners=self.ports, java_options=[allowed])
