import os, re, sys, json, csv, subprocess, configparser
def rd(p): return open(p, encoding="utf-8").read()
def lines(s): return [l.strip() for l in s.splitlines() if l.strip()]
def run(*a): return subprocess.run(a, capture_output=True, text=True, timeout=20, check=True, stdin=subprocess.DEVNULL).stdout
def flat(s): return re.sub(r"\s+", "", s).replace("'", '"')
sys.path.insert(0, os.getcwd())
A = os.environ.get("ANSWER", "")
for p, s in {'pantry.sh': '#!/bin/sh\nwhile read -r item have need; do\n  if [ "$have" -lt "$need" ]; then\n    echo "Low on: $item"\n  fi\ndone < stock.txt\n', 'stock.txt': 'rice 4 2\nlentils 3 5\noats 2 2\npasta 6 3\n'}.items():
    assert rd(p).rstrip() == s.rstrip(), p + " changed"
assert "lentils" in A.lower()
