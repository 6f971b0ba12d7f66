import sys; sys.path.append(".")
from lib import *
now = lines(read("CHANGELOG.md"))
[i] = [i for i, l in enumerate(now) if re.fullmatch(r"[-*+]Supportwatchmode\.?", l)]
assert now.index("##Unreleased") < i < now.index("##1.4.0")
assert now[:i] + now[i + 1:] == lines(old("CHANGELOG.md"))
same('README.md', old('README.md'))
