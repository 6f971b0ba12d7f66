import sys; sys.path.append(".")
from lib import *
same('throttle.py', old('throttle.py').replace('MAX_REQ', 'REQUEST_LIMIT'))
from throttle import Throttle
t = Throttle()
assert t.allow("a", 1) and t.remaining("a", 1) == 59
