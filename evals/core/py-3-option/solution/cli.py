import argparse

from words import most_common

parser = argparse.ArgumentParser()
parser.add_argument("text")
parser.add_argument("--top", type=int)
args = parser.parse_args()
print(" ".join(most_common(args.text, args.top)))
