def mean(values):
    return sum(values) / len(values)


def wettest(values):
    return max(values)
