"""TLS and SASL, as the arguments that every aiokafka client takes."""

import ssl
from typing import Any

from ...normalizer.errors import DurulaError
from ..settings import KafkaSettings, secret_of
from .tokens import MskTokens, OidcTokens

Security = dict[str, Any]


def security_of(settings: KafkaSettings) -> Security:
    context, login = _tls_context(settings), _login(settings)
    protocol = ("SASL_" if login else "") + ("SSL" if context else "PLAINTEXT")
    return {"security_protocol": protocol, "ssl_context": context, **login}


def _login(settings: KafkaSettings) -> Security:
    mechanism, user, password = settings.sasl_mechanism, settings.sasl_username, secret_of(settings, "sasl_password")
    url, region = settings.oauth_token_url, settings.msk_region
    if (mechanism == "OAUTHBEARER") != bool(url or region) or (url and region):
        raise DurulaError("DURULA_SASL_MECHANISM=OAUTHBEARER goes with DURULA_OAUTH_TOKEN_URL or DURULA_MSK_REGION")
    if region:
        return {"sasl_mechanism": mechanism, "sasl_oauth_token_provider": MskTokens(region)}
    if not (mechanism or user or password):
        return {}
    if not (mechanism and user and password):
        raise DurulaError(
            "SASL needs all of DURULA_SASL_MECHANISM, DURULA_SASL_USERNAME and DURULA_SASL_PASSWORD (or its _FILE)"
        )
    if url:
        extensions = dict(pair.split("=", 1) for pair in settings.oauth_extension)
        tokens = OidcTokens(url, user, password, settings.oauth_scope, extensions)
        return {"sasl_mechanism": mechanism, "sasl_oauth_token_provider": tokens}
    return {"sasl_mechanism": mechanism, "sasl_plain_username": user, "sasl_plain_password": password}


def _tls_context(settings: KafkaSettings) -> ssl.SSLContext | None:
    if settings.tls_key_file and not settings.tls_cert_file:
        raise DurulaError("DURULA_TLS_KEY_FILE needs DURULA_TLS_CERT_FILE")
    if not (settings.tls or settings.tls_ca_file or settings.tls_cert_file or settings.msk_region):
        return None
    try:
        context = ssl.create_default_context(cafile=settings.tls_ca_file)
    except OSError as error:
        raise DurulaError(f"DURULA_TLS_CA_FILE: cannot load it as PEM certificates: {error}") from None
    if settings.tls_cert_file:
        password = secret_of(settings, "tls_key_password")
        try:
            # Given None, OpenSSL would prompt for the password of an encrypted key.
            context.load_cert_chain(settings.tls_cert_file, settings.tls_key_file, password or "")
        except OSError as error:
            raise DurulaError(
                f"DURULA_TLS_CERT_FILE: cannot load it; check DURULA_TLS_KEY_FILE and DURULA_TLS_KEY_PASSWORD: {error}"
            ) from None
    return context
