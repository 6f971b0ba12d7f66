import sys; sys.path.append(".")
from lib import *
want = ini(old("server.ini")); want["server"]["workers"] = "8"
assert ini(read("server.ini")) == want
