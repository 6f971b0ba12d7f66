import sys; sys.path.append(".")
from lib import *
says(r"dozen.rebate")
