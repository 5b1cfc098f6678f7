"""The owner's mailboxes: adding them, signing in to them, and keeping them synced."""
