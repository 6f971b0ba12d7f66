import sys; sys.path.append(".")
from lib import *
assert lines(read("products.csv")) in [lines(old("products.csv").replace("24.00", p)) for p in ("27.50", "27.5")]
