def double(n):
    return n * 2


def treble(n):
    return n * 3


def bullseye():
    return 25
