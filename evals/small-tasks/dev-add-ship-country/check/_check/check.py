import sys; sys.path.append(".")
from lib import *
now = lines(re.sub(r"#.*", "", read("delivery.yaml")), True)
assert 2 <= now.index("  -PT") <= 5
now.remove("  -PT")
assert now == lines(old("delivery.yaml"), True)
