import sys; sys.path.append(".")
from lib import *
says(r"\b9464\b")
