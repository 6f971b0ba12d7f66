from units import *
assert km_to_m(2.5) == 2500 and km_to_m(7) == 7000
assert kg_to_g(2) == 2000 and hours_to_minutes(3) == 180
