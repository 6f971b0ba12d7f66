import sys; sys.path.append(".")
from lib import *
says("Elif Tanaka")
