"""Messages in a byte stream: with LSP's headers, or one to a line as in MCP."""

from collections.abc import Iterator

from storyd_shared.errors import StorydError

# How much to ask for in one read of a socket or a pipe.
CHUNK_BYTES = 256 * 1024
MAX_REQUEST_BYTES = 16 * 1024 * 1024
# A connection whose first line starts with this speaks MCP. The rest of the line is its options, as JSON.
MCP_PREAMBLE = b"STORYD-MCP "
# A line that may come before all else. The rest of it is the client's environment, as JSON.
ENVIRONMENT_PREAMBLE = b"STORYD-ENV "
# A daemon that is alive answers this first line by closing the connection.
PING = b"STORYD-PING\n"

_MAX_HEADER_BYTES = 4096
_KEPT_END_BYTES = 1024


def frame(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def too_large() -> StorydError:
    return StorydError("limit-exceeded", "The request is larger than the limit of 16 MiB.")


class _Splitter:
    def __init__(self, limit: int | None = None) -> None:
        """A message past `limit` raises an error, after which the stream is of no more use."""
        self._limit = limit
        self._buffer = bytearray()
        # A message past this size loses its middle, and so takes no more memory. It still comes out longer than this.
        self.clip_at: int | None = None

    def _clip(self) -> int:
        """For a buffer that holds part of one message. Gives the number of bytes dropped."""
        size = len(self._buffer)
        if self.clip_at is not None:
            del self._buffer[self.clip_at : -_KEPT_END_BYTES]
        return size - len(self._buffer)


class Frames(_Splitter):
    _length: int | None = None

    def feed(self, chunk: bytes) -> Iterator[bytes]:
        self._buffer += chunk
        while True:
            if self._length is None:
                self._length = self._take_header()
            if self._length is None:
                return
            if len(self._buffer) < self._length:
                self._length -= self._clip()
                return
            body = bytes(self._buffer[: self._length])
            del self._buffer[: self._length]
            self._length = None
            yield body

    def _take_header(self) -> int | None:
        end = self._buffer.find(b"\r\n\r\n", 0, _MAX_HEADER_BYTES)
        if end < 0 and len(self._buffer) < _MAX_HEADER_BYTES:
            return None
        for line in self._buffer[: max(end, 0)].split(b"\r\n"):
            name, _, value = line.partition(b":")
            if name.lower() == b"content-length" and value.strip().isdigit():
                if self._limit is not None and int(value) > self._limit:
                    raise too_large()
                del self._buffer[: end + 4]
                return int(value)
        raise StorydError("protocol", "Each message must start with a Content-Length header and an empty line.")


class Lines(_Splitter):
    def feed(self, chunk: bytes) -> Iterator[bytes]:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            self._add(end)
            line = bytes(self._buffer)
            self._buffer.clear()
            if line.strip():
                yield line
        self._add(rest)

    def _add(self, part: bytes) -> None:
        self._buffer += part
        if self._limit is not None and len(self._buffer) > self._limit:
            raise too_large()
        self._clip()
