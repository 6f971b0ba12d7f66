def double(n):
    return n * 2


def is_even(n):
    return n % 2 == 0
