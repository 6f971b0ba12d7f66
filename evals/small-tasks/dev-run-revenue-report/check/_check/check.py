import sys; sys.path.append(".")
from lib import *
says(r"\b773\b")
