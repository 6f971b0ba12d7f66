def price(grams):
    if grams <= 100:
        return 85
    if grams < 500:
        return 160
    return 320
