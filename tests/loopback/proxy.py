"""An HTTP proxy on 127.0.0.1 that relays to one fake platform and to nothing else."""

import asyncio
import contextlib
import re


class FakeProxy:
    """Use it as an async context manager. `requests` holds each request line that it relayed."""

    def __init__(self, chat):
        self._port = int(chat.address.partition(":")[2])
        self.requests, self.credentials = [], set()
        self._relays = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for relay in self._relays:
            relay.cancel()
        await asyncio.gather(*self._relays, return_exceptions=True)

    async def _relay(self, client_reader, client):
        self._relays.add(asyncio.current_task())
        server_reader, server = await asyncio.open_connection("127.0.0.1", self._port)
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.gather(
                self._copy(client_reader, server), self._copy(server_reader, client)
            )

    async def _copy(self, reader, writer):
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            while data := await reader.read(1 << 16):
                self.credentials.update(re.findall(rb"Proxy-Authorization: Basic (\S+)", data))
                if line := re.match(rb"([A-Z]+) (?:http|ws)://[^/]+(\S*)", data):
                    self.requests.append(f"{line[1].decode()} {line[2].decode()}")
                    data = b"%s %s%s" % (line[1], line[2], data[line.end() :])
                writer.write(data)
