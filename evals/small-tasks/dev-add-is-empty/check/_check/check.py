import sys; sys.path.append(".")
from lib import *
from basket import *
assert is_empty([]) is True and not is_empty(["a"])
assert add_item([], "a") == ["a"] and contains(["a"], "a") and not contains([], "a")
