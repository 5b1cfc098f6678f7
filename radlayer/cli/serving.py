"""Commands that serve the tools."""

from radlayer import settings
from radlayer.cli.app import app


@app.command()
def mcp() -> None:
    """Serve MCP on standard input and output."""
    from radlayer.inbox.answering import Local
    from radlayer.inbox.inbox import Grant
    from radlayer.mcp import stdio

    stdio.serve(stdio.LocalCaller(Local(settings.home()), Grant()))
