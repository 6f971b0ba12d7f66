"""same.py FILE: FILE must match .want/FILE, apart from spacing, blank lines and quote style."""
import re, sys
def lines(p):
    return [re.sub(r"""[\s"']""", "", l) for l in open(p) if l.strip()]
sys.exit(any(lines(p) != lines(".want/" + p) for p in sys.argv[1:]))
