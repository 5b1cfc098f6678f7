"""MCP on standard input and output."""

from typing import Any

import anyio
from mcp.server.stdio import stdio_server

from radlayer.inbox.answering import Local
from radlayer.inbox.inbox import Grant
from radlayer.inbox.tools import Tool
from radlayer.mcp.server import Caller, build


class LocalCaller:
    def __init__(self, local: Local, grant: Grant) -> None:
        self.local, self.grant = local, grant

    async def scopes(self) -> frozenset[str]:
        return self.grant.scopes

    async def call(self, tool: Tool, arguments: dict[str, Any]) -> str:
        return await anyio.to_thread.run_sync(
            lambda: self.local.call(tool, tool.parse(arguments), self.grant).model_dump_json()
        )

    async def refused(self) -> None:
        pass


def serve(caller: Caller) -> None:
    server = build(lambda _: caller)

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)
