COVERAGE = 12  # square metres per litre


def litres_needed(area, coats):
    return area * coats / COVERAGE
