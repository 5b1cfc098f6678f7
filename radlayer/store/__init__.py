"""All SQL. The index holds what can be rebuilt from mail; the owner's database holds what cannot."""
