import sys; sys.path.append(".")
from lib import *
same('docker-compose.yml', old('docker-compose.yml').replace('redis:6.2', 'redis:7.2'))
same('README.md', old('README.md'))
