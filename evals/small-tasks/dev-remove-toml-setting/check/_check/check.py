import sys; sys.path.append(".")
from lib import *
same('features.toml', old('features.toml').replace('beta_search = false\n', ''))
