import sys; sys.path.append(".")
from lib import *
from money import to_dollars
assert to_dollars(1250) == 12.5 and to_dollars(300) == 3
same('orders.py', old('orders.py'))
