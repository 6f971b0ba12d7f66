import math

from area import circle_area

assert math.isclose(circle_area(2), 4 * math.pi)
