import sys; sys.path.append(".")
from lib import *
same('invoice.py', old('invoice.py').replace('calc_v', 'calculate_vat'))
import invoice
assert invoice.gross(100) == 120
