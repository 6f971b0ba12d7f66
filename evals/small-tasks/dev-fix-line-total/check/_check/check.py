import sys; sys.path.append(".")
from lib import *
from cart import *
assert line_total(4, 3) == 12 and line_total(2.5, 2) == 5
assert item_count([{"quantity": 2}, {"quantity": 3}]) == 5
