def kg_to_g(kg):
    return kg * 1000


def hours_to_minutes(hours):
    return hours * 60
