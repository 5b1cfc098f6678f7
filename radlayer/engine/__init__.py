"""Runs the two passes. The first reads each message alone, in worker processes; the second adds history."""
