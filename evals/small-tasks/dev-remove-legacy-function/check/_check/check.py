import sys; sys.path.append(".")
from lib import *
import urls
assert not hasattr(urls, "legacy_url") and "item.php" not in read("urls.py")
assert urls.product_url("a") == "/api/v2/products/a" and urls.order_url(7) == "/api/v2/orders/7"
