import sys; sys.path.append(".")
from lib import *
same('scripts/publish.sh', old('scripts/publish.sh'))
same('README.md', old('README.md'))
assert not os.path.exists('scripts/ftp_upload.sh')
