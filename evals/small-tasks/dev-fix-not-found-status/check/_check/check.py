import sys; sys.path.append(".")
from lib import *
js("eq(require('./lib/responses').notFound(), {status: 404, body: {error: 'Not found'}})")
kept("lib/responses.js", "500")
same('app.js', old('app.js'))
