"""A front for a plain broker that ends TLS and checks SASL logins, as a secured cluster would."""

import base64
import hashlib
import hmac
import os
import socket
import ssl
import struct
import subprocess
import threading
from contextlib import suppress

SASL_HANDSHAKE, API_VERSIONS = 17, 18
SASL_AUTHENTICATION_FAILED = 58


def make_certificates(folder, key_password):
    """Write ca.pem, and server.pem and client.pem that it signs, each with its .key; and a stranger.pem."""

    def issue(name, *options):
        command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-days", "2"]
        files = ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
        subprocess.run([*command, *files, *options], cwd=folder, check=True, capture_output=True)

    signed = ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
    for authority in ("ca", "stranger"):
        issue(authority, "-nodes", "-addext", "keyUsage=keyCertSign")
    issue("server", "-nodes", *signed, "-addext", "subjectAltName=IP:127.0.0.1")
    issue("client", "-passout", f"pass:{key_password}", *signed)


def server_context(folder, *, wants_certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=folder / "ca.pem")
    context.load_cert_chain(folder / "server.pem", folder / "server.key")
    context.verify_mode = ssl.CERT_REQUIRED if wants_certificate else ssl.CERT_NONE
    return context


class Terminator:
    """Relays requests and their answers, one at a time. `login` is the one (user, password) that SASL accepts."""

    def __init__(self, context=None, login=None):
        self.context = context
        self.login = login
        self.upstream_port = None
        self.requests = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_error):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _serve(self, plain):
        with (
            suppress(OSError, EOFError),
            plain,
            socket.create_connection(("127.0.0.1", self.upstream_port)) as broker,
            self.context.wrap_socket(plain, server_side=True) if self.context else plain as client,
        ):
            if self.login and not self._log_in(client, broker):
                return
            while True:
                self._relay(_receive(client), client, broker)

    def _relay(self, request, client, broker):
        self.requests.append(request)
        _send(broker, request)
        _send(client, _receive(broker))

    def _log_in(self, client, broker):
        while api_key(request := _receive(client)) == API_VERSIONS:
            self._relay(request, client, broker)
        if api_key(request) != SASL_HANDSHAKE:
            return False
        mechanism = _body(request)[2:]
        _send(client, request[4:8] + struct.pack(">hih", 0, 1, len(mechanism)) + mechanism)
        user, password = (part.encode() for part in self.login)
        exchange = _Exchange(client)
        if mechanism == b"PLAIN":
            return exchange.answer(b"" if exchange.take().split(b"\0")[1:] == [user, password] else None)
        return _scram(exchange, mechanism.decode().removeprefix("SCRAM-").replace("-", ""), user, password)


class _Exchange:
    """The tokens of SaslAuthenticate requests and their answers."""

    def __init__(self, client):
        self._client = client

    def take(self):
        self._request = _receive(self._client)
        return _body(self._request)[4:]

    def answer(self, token):
        """None refuses the login."""
        error = SASL_AUTHENTICATION_FAILED if token is None else 0
        session_lifetime = bytes(8) if self._request[2:4] != b"\0\0" else b""
        body = struct.pack(">hhi", error, -1, len(token or b"")) + (token or b"") + session_lifetime
        _send(self._client, self._request[4:8] + body)
        return token is not None


def _scram(exchange, digest, user, password):
    """The server's side of RFC 5802."""
    client_first = exchange.take().removeprefix(b"n,,")
    fields = dict(field.split(b"=", 1) for field in client_first.split(b","))
    salt = os.urandom(16)
    server_first = b"r=%sserver,s=%s,i=4096" % (fields[b"r"], base64.b64encode(salt))
    exchange.answer(server_first)
    client_final, _, proof = exchange.take().rpartition(b",p=")
    transcript = b",".join([client_first, server_first, client_final])
    salted = hashlib.pbkdf2_hmac(digest, password, salt, 4096)
    client_key = hmac.digest(salted, b"Client Key", digest)
    signature = hmac.digest(hashlib.new(digest, client_key).digest(), transcript, digest)
    expected = bytes(left ^ right for left, right in zip(client_key, signature, strict=True))
    if fields[b"n"] != user or base64.b64decode(proof) != expected:
        return exchange.answer(None)
    server_key = hmac.digest(salted, b"Server Key", digest)
    return exchange.answer(b"v=" + base64.b64encode(hmac.digest(server_key, transcript, digest)))


def api_key(request):
    return int.from_bytes(request[:2])


def _body(request):
    """Skip the key, the version, the correlation id and the client's name."""
    return request[10 + int.from_bytes(request[8:10]) :]


def body_of(requests, key):
    """Give the body of the first request of one kind."""
    return next(_body(request) for request in requests if api_key(request) == key)


def _receive(connection):
    return _exactly(connection, int.from_bytes(_exactly(connection, 4)))


def _exactly(connection, size):
    data = bytearray()
    while len(data) < size:
        if not (chunk := connection.recv(min(size - len(data), 1 << 16))):
            raise EOFError
        data += chunk
    return bytes(data)


def _send(connection, frame):
    connection.sendall(len(frame).to_bytes(4) + frame)
