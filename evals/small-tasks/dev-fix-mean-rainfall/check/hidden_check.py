from rain import *
assert mean([2, 4, 6]) == 4 and mean([1, 2]) == 1.5 and wettest([1, 9, 3]) == 9
