import sys; sys.path.append(".")
from lib import *
from shipping import *
assert is_free(50) and is_free(51) and not is_free(49.99) and not is_free(49.999)
assert shipping_cost("DE", 10) == 9
kept("shipping.py", "subtotal > FREE")
same('README.md', old('README.md'))
