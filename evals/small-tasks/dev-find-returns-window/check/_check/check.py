import sys; sys.path.append(".")
from lib import *
says(r"\b45\b|forty.five")
