"""The query language: `query` parses what people type, and `excerpts` shows what matched."""
