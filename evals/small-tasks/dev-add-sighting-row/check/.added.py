"""added.py FILE REGEX: FILE is .want/FILE plus exactly one line, which matches REGEX."""
import re, sys
p, rx = sys.argv[1:]
got, old = ([l.strip() for l in open(f) if l.strip()] for f in (p, ".want/" + p))
sys.exit(not any(re.search(rx, l, re.I) and got[:i] + got[i+1:] == old for i, l in enumerate(got)))
