COVERAGE = 12  # square metres per litre


def calc(area, coats):
    return area * coats / COVERAGE
