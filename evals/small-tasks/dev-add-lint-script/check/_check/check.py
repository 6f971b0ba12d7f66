import sys; sys.path.append(".")
from lib import *
want = json.loads(old("package.json")); want["scripts"]["lint"] = "eslint src"
assert json.loads(read("package.json")) == want
