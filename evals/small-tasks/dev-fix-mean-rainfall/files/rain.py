def mean(values):
    return sum(values) / (len(values) + 1)


def wettest(values):
    return max(values)
