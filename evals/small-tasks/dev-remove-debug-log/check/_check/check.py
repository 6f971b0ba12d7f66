import sys; sys.path.append(".")
from lib import *
same('coupon.js', old('coupon.js').replace("  console.log('checking coupon', code);\n", ''))
