def discount(price, percent):
    return price - price * percent / 100


def bulk_price(price, units):
    return price * units
