import os, re, sys, json, csv, subprocess, configparser
def rd(p): return open(p, encoding="utf-8").read()
def lines(s): return [l.strip() for l in s.splitlines() if l.strip()]
def run(*a): return subprocess.run(a, capture_output=True, text=True, timeout=20, check=True, stdin=subprocess.DEVNULL).stdout
def flat(s): return re.sub(r"\s+", "", s).replace("'", '"')
sys.path.insert(0, os.getcwd())
A = os.environ.get("ANSWER", "")
for p, s in {'docs/wheel.md': '# Wheel care\n\n- Empty the splash pan\n- Switch off at the wall\n'}.items():
    assert rd(p).rstrip() == s.rstrip(), p + " changed"
s=rd("docs/kiln.md")
for x in [r"^(#+\s*kiln safety|kiln safety\s*\n[=-]+)",r"^\s*[-*+]\s+wear gloves",r"^\s*[-*+]\s+open the vent"]: assert re.search(x,s,re.I|re.M)
