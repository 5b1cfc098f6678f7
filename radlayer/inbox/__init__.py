"""The questions that radlayer answers. `tools` is the one table from which every surface is made."""
