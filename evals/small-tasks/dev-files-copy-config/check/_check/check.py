import sys; sys.path.append(".")
from lib import *
same('config/preview.yaml', old('config/staging.yaml'))
same('config/staging.yaml', old('config/staging.yaml'))
same('config/production.yaml', old('config/production.yaml'))
