import sys; sys.path.append(".")
from lib import *
same('release.sh', old('release.sh').replace('OUTD', 'OUTPUT_DIR'))
assert run("sh release.sh").endswith("dist/toolkit.tar.gz")
