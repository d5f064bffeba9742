"""Decodes standard input with the C library, for where no wheel can be installed.

python with_ctypes.py path/to/libmcpline.so < capture.ndjson
"""

import json
import os
import sys
from ctypes import (
    CDLL,
    Structure,
    byref,
    c_char_p,
    c_int64,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
    create_string_buffer,
    sizeof,
    string_at,
)

# These follow include/mcpline.h.
OK, MISSING = 0, -6
KINDS = {1: "request", 2: "notification", 3: "response", 4: "error", 5: "batch", 6: "fault"}


class Json(Structure):
    _fields_ = [("data", c_void_p), ("size", c_size_t)]


class Str(Structure):
    _fields_ = [("data", c_void_p), ("size", c_size_t), ("is_escaped", c_uint32)]


class Fault(Structure):
    _fields_ = [
        ("kind", c_uint32),
        ("shape", c_uint32),
        ("offset", c_size_t),
        ("length", c_size_t),
        ("reason", Str),
        ("text", Str),
    ]


class Message(Structure):
    _fields_ = [
        ("kind", c_uint32),
        ("code", c_int64),
        ("whole", Json),
        ("id", Json),
        ("method", Str),
        ("payload", Json),
        ("fault", Fault),
        ("reserved", c_size_t * 4),
    ]


def show(status: int, message: Message) -> bool:
    """Prints the message, which is valid only until the next call, if there is one."""
    if status == MISSING:
        return False
    if status != OK:
        sys.exit(f"mcpline failed with status {status}")
    if KINDS[message.kind] == "fault":
        reason = string_at(message.fault.reason.data, message.fault.reason.size).decode()
        print(f"fault at byte {message.fault.offset}: {reason}")
    else:
        id = json.loads(string_at(message.id.data, message.id.size) or "null")
        method = json.loads(b'"%s"' % string_at(message.method.data, message.method.size))
        print(KINDS[message.kind], repr(id), repr(method))
    return True


library = CDLL(sys.argv[1])
# The library says so if the state block is too small. It keeps both of these.
decoder, line = (c_uint64 * 256)(), create_string_buffer(1 << 20)
if library.mcpline_decoder_init(decoder, c_size_t(sizeof(decoder)), line, c_size_t(len(line))):
    sys.exit("the decoder could not be made")

message = Message()
while chunk := os.read(0, 1 << 16):
    rest, size = c_char_p(chunk), c_size_t(len(chunk))
    while show(library.mcpline_decode(decoder, byref(rest), byref(size), byref(message)), message):
        pass
show(library.mcpline_decoder_finish(decoder, byref(message)), message)
