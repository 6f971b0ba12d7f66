"""Conversions for the sailing log."""


def fathoms_to_metres(fathoms):
    return fathoms * 1.8288


def feet_to_metres(feet):
    return feet * 0.3048
