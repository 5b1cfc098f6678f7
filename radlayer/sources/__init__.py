"""Where mail comes from. A source only reads: it reports what changed since the store last looked."""
