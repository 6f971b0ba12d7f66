import sys; sys.path.append(".")
from lib import *
assert re.search(r"<h1[^>]*>\s*Back soon[.!]?\s*</h1>", read("public/maintenance.html"), re.I)
same('public/index.html', old('public/index.html'))
