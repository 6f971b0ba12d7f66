BASE = "/api/v2"


def product_url(sku):
    return f"{BASE}/products/{sku}"


def order_url(number):
    return f"{BASE}/orders/{number}"
