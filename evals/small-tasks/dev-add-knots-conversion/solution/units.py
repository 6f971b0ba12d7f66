"""Conversions for the sailing log."""


def fathoms_to_metres(fathoms):
    return fathoms * 1.8288


def feet_to_metres(feet):
    return feet * 0.3048


def knots_to_kmh(knots):
    return knots * 1.852
