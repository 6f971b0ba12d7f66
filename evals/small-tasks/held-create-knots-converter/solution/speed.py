def knots_to_kmh(knots):
    return knots * 1.852
