"""What sentences do: ask, promise, deliver, demand money, address an AI.

Text is cut into sentences and folded to plain lower-case words. Cue phrases from `vocabulary/` and a small shipped
model then score each one. Adding a language is adding a vocabulary file and training mail.
"""
