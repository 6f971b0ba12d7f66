import sys; sys.path.append(".")
from lib import *
want = json.loads(old("package.json")); del want["dependencies"]["moment"]
assert json.loads(read("package.json")) == want
same('README.md', old('README.md'))
