import sys; sys.path.append(".")
from lib import *
now = [l for l in lines(read("requirements.txt")) if not l.startswith("#")]
rest = [l for l in now if not re.fullmatch(r"gunicorn([=<>~].*)?", l, re.I)]
assert len(now) == 4 and sorted(rest) == lines(old("requirements.txt"))
same('README.md', old('README.md'))
