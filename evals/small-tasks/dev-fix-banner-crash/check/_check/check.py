import sys; sys.path.append(".")
from lib import *
assert run("node banner.js") == "inventory v2.4.1"
kept("banner.js", "verison", "const version")
