import sys; sys.path.append(".")
from lib import *
same('assets/print.css', old('print.css'))
same('assets/main.css', old('assets/main.css'))
same('README.md', old('README.md'))
assert not os.path.exists('print.css')
