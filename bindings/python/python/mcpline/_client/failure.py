"""How a link fails one request and stays open: by a response that only it could have made."""

from __future__ import annotations

import os

from .._errors import HttpError, RejectedError
from .._native import Message, encode_error

_INTERNAL_ERROR = -32603
# No server can know this key.
_MARK = os.urandom(16).hex()


def response_for(request: Message, error: Exception) -> bytes:
    reason = str(error).encode(errors="replace").decode()
    status = error.status if isinstance(error, HttpError) else None
    return encode_error(request.id, _INTERNAL_ERROR, reason, {_MARK: status})


def unwrapped(error: Exception | None) -> Exception | None:
    """The link's own error in place of such a response."""
    if isinstance(error, RejectedError) and isinstance(error.data, dict) and _MARK in error.data:
        return HttpError(error.message, error.data[_MARK])
    return error
