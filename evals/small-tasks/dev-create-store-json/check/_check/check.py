import sys; sys.path.append(".")
from lib import *
assert json.loads(read("store.json")) == {"name": "Fern & Pot", "currency": "GBP"}
same('README.md', old('README.md'))
