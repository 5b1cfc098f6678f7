"""From the bytes of a message to what a reader would see, and what a reader would not.

Mail is a tree of MIME parts, often with the same text as plain and as HTML, and a reply usually drags the whole
conversation behind it. `parse` flattens the tree into a `Message`; `quotes` finds the writer's own words in it.
"""
