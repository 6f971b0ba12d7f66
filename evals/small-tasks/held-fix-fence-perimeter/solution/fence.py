def area(width, length):
    return width * length


def perimeter(width, length):
    return 2 * (width + length)


def cost(width, length, per_metre):
    return perimeter(width, length) * per_metre
