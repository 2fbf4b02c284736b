"""TLS and SASL, as the arguments that every aiokafka client takes."""

import ssl
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from ...normalizer.errors import DurulaError
from ..settings import KafkaSettings

Security = dict[str, Any]


def security_of(settings: KafkaSettings) -> Security:
    context = _tls_context(settings)
    transport = "SSL" if context else "PLAINTEXT"
    password = _secret("DURULA_SASL_PASSWORD", settings.sasl_password, settings.sasl_password_file)
    login = (settings.sasl_mechanism, settings.sasl_username, password)
    if not any(login):
        return {"security_protocol": transport, "ssl_context": context}
    if not all(login):
        raise DurulaError(
            "SASL needs all of DURULA_SASL_MECHANISM, DURULA_SASL_USERNAME and DURULA_SASL_PASSWORD (or its _FILE)"
        )
    return {
        "security_protocol": f"SASL_{transport}",
        "ssl_context": context,
        "sasl_mechanism": settings.sasl_mechanism,
        "sasl_plain_username": settings.sasl_username,
        "sasl_plain_password": password,
    }


def _tls_context(settings: KafkaSettings) -> ssl.SSLContext | None:
    if settings.tls_key_file and not settings.tls_cert_file:
        raise DurulaError("DURULA_TLS_KEY_FILE needs DURULA_TLS_CERT_FILE")
    if not (settings.tls or settings.tls_ca_file or settings.tls_cert_file):
        return None
    try:
        context = ssl.create_default_context(cafile=settings.tls_ca_file)
    except OSError as error:
        raise DurulaError(f"DURULA_TLS_CA_FILE: cannot load it as PEM certificates: {error}") from None
    if settings.tls_cert_file:
        password = _secret("DURULA_TLS_KEY_PASSWORD", settings.tls_key_password, settings.tls_key_password_file)
        try:
            # Given None, OpenSSL would prompt for the password of an encrypted key.
            context.load_cert_chain(settings.tls_cert_file, settings.tls_key_file, password or "")
        except OSError as error:
            raise DurulaError(
                f"DURULA_TLS_CERT_FILE: cannot load it; check DURULA_TLS_KEY_FILE and DURULA_TLS_KEY_PASSWORD: {error}"
            ) from None
    return context


def _secret(variable: str, value: SecretStr | None, file: Path | None) -> str | None:
    if value and file:
        raise DurulaError(f"set {variable} or {variable}_FILE, not both")
    if not file:
        return value.get_secret_value() if value else None
    try:
        return file.read_text(encoding="utf-8").rstrip("\r\n")
    except (OSError, UnicodeError) as error:
        raise DurulaError(f"{variable}_FILE: cannot read it as UTF-8 text ({type(error).__name__})") from None
