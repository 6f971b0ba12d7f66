import sys; sys.path.append(".")
from lib import *
got = {l.strip("/*") for l in lines(read(".gitignore"))}
assert {"node_modules", "coverage"} <= got
same('package.json', old('package.json'))
same('index.js', old('index.js'))
