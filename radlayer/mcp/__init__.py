"""The MCP surface, made from the table of tools."""
