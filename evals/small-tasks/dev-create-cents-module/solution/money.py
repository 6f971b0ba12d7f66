def to_dollars(cents):
    return cents / 100
