def order_total(order):
    return sum(order["lines"])


def is_paid(order):
    return order["paid"]
