"""The review page, where the human does the human-only part. It is rendered on the server, and loads nothing else."""
