import argparse

from words import most_common

parser = argparse.ArgumentParser()
parser.add_argument("text")
args = parser.parse_args()
print(" ".join(most_common(args.text)))
