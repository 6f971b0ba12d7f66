BASE = "/api/v2"


def product_url(sku):
    return f"{BASE}/products/{sku}"


def legacy_url(sku):
    return f"/item.php?id={sku}"


def order_url(number):
    return f"{BASE}/orders/{number}"
