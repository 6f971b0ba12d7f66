import sys; sys.path.append(".")
from lib import *
same('routes.js', old('routes.js'))
same('prices.csv', old('prices.csv'))
assert not os.path.exists('routes.js.bak')
assert not os.path.exists('prices.csv.bak')
