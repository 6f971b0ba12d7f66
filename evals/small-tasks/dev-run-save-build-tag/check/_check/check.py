import sys; sys.path.append(".")
from lib import *
same("TAG", "searchd-3.8.0-b127")
same('build-tag.sh', old('build-tag.sh'))
same('build.conf', old('build.conf'))
