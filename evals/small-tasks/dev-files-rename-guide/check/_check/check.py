import sys; sys.path.append(".")
from lib import *
same('SETUP.md', old('install.md'))
same('README.md', old('README.md'))
assert not os.path.exists('install.md')
