"""A read-only layer between a person's mailbox and their AI agent. docs/architecture.md is the map."""

__version__ = "0.1.0"
