"""The HTTP surface: the sandbox, MCP and REST for real mail, and the contract."""
