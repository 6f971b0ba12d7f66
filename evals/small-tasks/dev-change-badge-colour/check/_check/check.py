import sys; sys.path.append(".")
from lib import *
same('css/store.css', old('css/store.css').replace('crimson', 'orange'))
same('README.md', old('README.md'))
