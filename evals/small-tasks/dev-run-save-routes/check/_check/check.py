import sys; sys.path.append(".")
from lib import *
same("routes.txt", run("node list-routes.js"))
same('list-routes.js', old('list-routes.js'))
