"""The safety contract, and the check of a server against it. Running this package rewrites `well-known/`."""
