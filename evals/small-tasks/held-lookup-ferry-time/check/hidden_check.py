import os, re, sys, json, csv, subprocess, configparser
def rd(p): return open(p, encoding="utf-8").read()
def lines(s): return [l.strip() for l in s.splitlines() if l.strip()]
def run(*a): return subprocess.run(a, capture_output=True, text=True, timeout=20, check=True, stdin=subprocess.DEVNULL).stdout
def flat(s): return re.sub(r"\s+", "", s).replace("'", '"')
sys.path.insert(0, os.getcwd())
A = os.environ.get("ANSWER", "")
for p, s in {'ferries.csv': 'destination,departs,pier\nBute,08:15,1\nArran,09:45,3\nMull,11:20,2\nIslay,13:05,1\n'}.items():
    assert rd(p).rstrip() == s.rstrip(), p + " changed"
assert re.search(r"\b0?9[:.]45",A)
