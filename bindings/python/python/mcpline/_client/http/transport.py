"""A server at a URL."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

if TYPE_CHECKING:
    import ssl

    from ..transport import Link


@dataclass(frozen=True, repr=False)
class Http:
    """A server that speaks Streamable HTTP, in either era.

    Args:
        headers: Sent with every request, such as `{"Authorization": "Bearer ..."}`.
        ssl_context: For `https`. By default, one that trusts the system's certificates.
        connect_timeout: The seconds that opening one connection may take.
        message_limit: The most bytes of one message from the server.
    """

    url: str
    _: KW_ONLY
    headers: Mapping[str, str] | None = None
    ssl_context: ssl.SSLContext | None = None
    connect_timeout: float = 10.0
    message_limit: int = 64 << 20

    def __post_init__(self) -> None:
        parts = urlsplit(self.url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("expected a URL such as https://example.com/mcp")
        if "@" in parts.netloc:
            raise ValueError("give credentials in headers=, and not in the URL")
        for name, value in (self.headers or {}).items():
            # The value is not shown, since it may be a secret.
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+:[\t -~]*", f"{name}:{value}", re.ASCII):
                raise ValueError(f"the header {name!r} must be printable ASCII, on one line")

    def open(self) -> Link:
        from .link import HttpLink

        return HttpLink(self)

    def __repr__(self) -> str:
        # The query may hold a key.
        return f"Http({urlsplit(self.url)._replace(query='', fragment='').geturl()!r})"
