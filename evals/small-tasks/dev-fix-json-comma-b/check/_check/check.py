import sys; sys.path.append(".")
from lib import *
assert json.loads(read("gateway.json")) == json.loads(old("gateway.json").replace("9000", "9000,"))
