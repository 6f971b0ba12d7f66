import sys; sys.path.append(".")
from lib import *
same('slug.js', old('slug.js').replace('mkSlug', 'slugify'))
same('page.js', old('page.js').replace('mkSlug', 'slugify'))
assert run("node page.js") == "/products/blue-wool-scarf"
