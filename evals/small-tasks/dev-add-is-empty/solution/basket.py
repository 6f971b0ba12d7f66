def add_item(basket, sku):
    basket.append(sku)
    return basket


def contains(basket, sku):
    return sku in basket


def is_empty(basket):
    return len(basket) == 0
