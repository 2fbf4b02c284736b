"""Tokens for SASL OAUTHBEARER: from an OIDC provider by client credentials, or signed for MSK's IAM."""

import asyncio
import base64
import threading
import time
from abc import abstractmethod
from http import HTTPStatus
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote_plus, urlencode
from urllib.request import Request, urlopen

import orjson
from aiokafka.abc import AbstractTokenProvider
from aiokafka.errors import KafkaError

from ...normalizer.errors import DurulaError

_REQUEST_SECONDS = 10
# A connection lasts no longer than its token, so none is opened with a token that is near its end.
_USED_SHARE_OF_A_LIFE = 0.5


class TokenRefused(KafkaError):  # type: ignore[misc]
    """The settings are at fault. It ends a start-up, while aiokafka logs it and tries again later on."""


class _Tokens(AbstractTokenProvider):  # type: ignore[misc]
    """Shares one token among the clients, which connect from two threads."""

    def __init__(self, extensions: dict[str, str]) -> None:
        self._extensions = extensions
        self._lock = threading.Lock()
        self._token = ""
        self._renew_at = 0.0

    def extensions(self) -> dict[str, str]:
        return self._extensions

    async def token(self) -> str:
        return await asyncio.to_thread(self._current)

    def _current(self) -> str:
        with self._lock:
            if (now := time.time()) >= self._renew_at:
                self._token, seconds = self._obtain()
                self._renew_at = now + seconds * _USED_SHARE_OF_A_LIFE
            return self._token

    @abstractmethod
    def _obtain(self) -> tuple[str, float]:
        """Give a new token and its life in seconds. An `OSError` is a fault that time may mend."""


class OidcTokens(_Tokens):
    def __init__(self, url: str, client_id: str, secret: str, scope: str | None, extensions: dict[str, str]) -> None:
        super().__init__(extensions)
        form = {"grant_type": "client_credentials"} | ({"scope": scope} if scope else {})
        self._request = Request(url, urlencode(form).encode())  # noqa: S310 - the setting takes http and https alone
        login = base64.b64encode(f"{quote_plus(client_id)}:{quote_plus(secret)}".encode()).decode()
        self._request.add_unredirected_header("Authorization", f"Basic {login}")

    def _obtain(self) -> tuple[str, float]:
        try:
            with urlopen(self._request, timeout=_REQUEST_SECONDS) as response:  # noqa: S310 - as above
                answer = orjson.loads(response.read())
            return str(answer["access_token"]), float(answer.get("expires_in") or 0)
        except HTTPError as error:
            if error.code < HTTPStatus.INTERNAL_SERVER_ERROR and error.code != HTTPStatus.TOO_MANY_REQUESTS:
                raise TokenRefused(
                    f"the token URL answered {error.code}; check the client id, secret and scope"
                ) from None
            raise OSError(f"the token URL answered {error.code}") from None
        except (OSError, HTTPException) as error:
            raise OSError(f"the token URL does not answer ({error})") from None
        except (ValueError, KeyError, TypeError):
            raise TokenRefused("the answer of DURULA_OAUTH_TOKEN_URL holds no access token") from None


class MskTokens(_Tokens):
    """Signs with the credentials that AWS's own libraries find."""

    def __init__(self, region: str) -> None:
        super().__init__({})
        try:
            from aws_msk_iam_sasl_signer import MSKAuthTokenProvider
        except ImportError:
            raise DurulaError("DURULA_MSK_REGION needs the msk extra: pip install '.[msk]'") from None
        self._region = region
        self._sign = MSKAuthTokenProvider.generate_auth_token

    def _obtain(self) -> tuple[str, float]:
        try:
            token, expires_at_ms = self._sign(self._region)
        except Exception as error:  # noqa: BLE001 - each source of credentials has errors of its own
            raise TokenRefused(f"found no AWS credentials to sign with ({type(error).__name__})") from None
        # The credentials behind it may end long before the signature does, and signing anew is cheap.
        return token, min(expires_at_ms / 1000 - time.time(), _REQUEST_SECONDS)
