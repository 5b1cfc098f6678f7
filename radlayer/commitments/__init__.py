"""Who owes what to whom, by when, and whether it happened.

`acts` and `deadlines` read single sentences in the first pass. `ledger` follows a thread in the second.
"""
