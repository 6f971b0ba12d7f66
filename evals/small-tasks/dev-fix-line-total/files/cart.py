def line_total(price, quantity):
    return price + quantity


def item_count(items):
    return sum(item["quantity"] for item in items)
