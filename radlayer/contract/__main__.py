from radlayer.contract.terms import files
from radlayer.shipped import shipped

for name, text in files().items():
    (shipped("well-known") / name).write_text(text)
