import sys; sys.path.append(".")
from lib import *
assert run("bash scripts/notify.sh") == "Deploy finished"
same('scripts/build.sh', old('scripts/build.sh'))
same('README.md', old('README.md'))
