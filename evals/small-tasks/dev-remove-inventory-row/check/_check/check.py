import sys; sys.path.append(".")
from lib import *
same('inventory.csv', old('inventory.csv').replace('HW-218,Padlock,38\n', ''))
