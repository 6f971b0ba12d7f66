import sys; sys.path.append(".")
from lib import *
same('checkout.html', old('checkout.html').replace('Submit', 'Place order'))
same('shop.css', old('shop.css'))
