"""Who may read: this machine alone, or whoever holds the token."""

import hmac
import ipaddress
import os
import re
from dataclasses import dataclass, field
from typing import Self

from aiohttp import web

from ...models.primitives.errors import InputError

_VARIABLE = "FACTIONWATCH_TOKEN"
_SHORTEST = 16  # Wrong guesses are not slowed, so a token must be too long to guess.
_COOKIE_SECONDS = 90 * 86_400  # A screen on a wall has no keyboard.
_REMEDY = "`openssl rand -hex 16` makes one."


@dataclass(frozen=True)
class Access:
    """Decides which requests may see the figures."""

    token: str = field(repr=False)  # Empty on loopback, unless one is set.

    @classmethod
    def for_host(cls, host: str) -> Self:
        """Set up access for a server on this host, which needs a token unless it is loopback."""
        token = os.environ.get(_VARIABLE, "").strip()
        if not token and not _is_loopback(host):
            raise InputError(
                f"--host {host} lets other machines in, so set {_VARIABLE} to a secret. {_REMEDY}"
            )
        # A blank one is a secret that failed to load, and must not turn sign-in off.
        if _VARIABLE in os.environ and len(token) < _SHORTEST:
            raise InputError(
                f"{_VARIABLE} has {len(token)} characters, and needs {_SHORTEST} or more. {_REMEDY}"
            )
        if token and not re.fullmatch("[!-~]+", token):
            raise InputError(f"{_VARIABLE} must be ASCII with no spaces. {_REMEDY}")
        return cls(token)

    def refuse_other_sites(self, request: web.Request) -> None:
        """Stop a page on another site from reading this one through its visitor's browser."""
        # Such a site can point its own name at 127.0.0.1. It cannot do so and know the token.
        if not self.token and not _is_loopback(re.sub(r":\d+$", "", request.host).strip("[]")):
            raise web.HTTPForbidden(
                text=f"Open this page as localhost, or set {_VARIABLE} to allow other names."
            )
        # Browsers let any site open a WebSocket, but say which site it is.
        origin = request.headers.get("Origin")
        if origin is not None and origin.partition("://")[2] != request.host:
            raise web.HTTPForbidden(
                text="The request came from another site. A proxy must pass on the Host header."
            )

    def admits(self, request: web.Request) -> bool:
        """Tell whether a request has the token or its cookie, or needs neither."""
        scheme, _, offered = request.headers.get("Authorization", "").partition(" ")
        return (
            not self.token
            or (scheme.lower() == "bearer" and self.is_token(offered))
            or _same(request.cookies.get(self._cookie_name(request), ""), self._cookie)
        )

    def is_token(self, offered: str) -> bool:
        """Tell whether this is the token, in a time that gives nothing away."""
        return _same(offered.strip(), self.token)

    def remember(self, request: web.Request, response: web.StreamResponse) -> None:
        """Set the cookie that keeps a browser signed in."""
        response.set_cookie(
            self._cookie_name(request),
            self._cookie,
            max_age=_COOKIE_SECONDS,
            httponly=True,
            samesite="Lax",
            secure=request.headers.get("Origin", "").startswith("https:"),
        )

    def forget(self, request: web.Request, response: web.StreamResponse) -> None:
        """Take the cookie back."""
        response.del_cookie(self._cookie_name(request))

    @property
    def _cookie(self) -> str:
        return self._signed("dashboard cookie")

    def _cookie_name(self, request: web.Request) -> str:
        """Browsers share cookies among a host's ports and paths, so each server has its own."""
        return f"factionwatch-{self._signed(f'name at {request.host!a}')[:12]}"

    def _signed(self, text: str) -> str:
        return hmac.new(self.token.encode(), text.encode(), "sha256").hexdigest()


def _same(offered: str, secret: str) -> bool:
    return offered.isascii() and hmac.compare_digest(offered, secret)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
