"""Messages over a socket, each behind its length."""

import socket
from collections.abc import Callable
from typing import Any

from msgspec import msgpack

from .messages import Message
from .values import Malformed

HEADER = 4


class Oversized(Malformed):
    pass


class Channel:
    """Where the socket has a timeout, `waiting` is called at each one, and may raise to give up."""

    def __init__(
        self,
        connection: socket.socket,
        expected: Any,
        max_bytes: int = 2**31,
        waiting: Callable[[], None] = lambda: None,
    ) -> None:
        self.connection = connection
        self.decoder = msgpack.Decoder(expected)
        self.max_bytes = max_bytes
        self.waiting = waiting
        self.buffer = bytearray()

    def send(self, message: Message) -> None:
        body = msgpack.encode(message)
        rest = memoryview(len(body).to_bytes(HEADER) + body)
        while rest:
            try:
                rest = rest[self.connection.send(rest) :]
            except TimeoutError:
                self.waiting()

    def receive(self) -> Any:
        size = int.from_bytes(self._read(HEADER))
        if size > self.max_bytes:
            raise Oversized
        try:
            return self.decoder.decode(self._read(size))
        except (ValueError, TypeError, OverflowError, RecursionError) as error:
            raise Malformed(str(error)) from error

    def _read(self, size: int) -> bytearray:
        while len(self.buffer) < size:
            try:
                chunk = self.connection.recv(65536)
            except TimeoutError:
                self.waiting()
                continue
            if not chunk:
                raise ConnectionResetError
            self.buffer += chunk
        data = self.buffer[:size]
        del self.buffer[:size]
        return data
