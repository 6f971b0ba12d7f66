import re
assert sorted(re.sub("[^a-z]", "", l.lower()) for l in open("packing.txt") if l.strip()) == ["headlamp", "stove", "tent"]
