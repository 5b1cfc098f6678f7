"""MCP on standard input and output."""

import anyio
from mcp.server.stdio import stdio_server

from radlayer.mcp.server import Caller, build


def serve(caller: Caller) -> None:
    server = build(lambda _: caller)

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)
