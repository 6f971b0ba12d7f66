import os, re, sys, json, csv, subprocess, configparser
def rd(p): return open(p, encoding="utf-8").read()
def lines(s): return [l.strip() for l in s.splitlines() if l.strip()]
def run(*a): return subprocess.run(a, capture_output=True, text=True, timeout=20, check=True, stdin=subprocess.DEVNULL).stdout
def flat(s): return re.sub(r"\s+", "", s).replace("'", '"')
sys.path.insert(0, os.getcwd())
A = os.environ.get("ANSWER", "")
O = {'pizza.yaml': 'name: Garden special\ntoppings:\n  - olives\n  - peppers\n  - basil\nsizes:\n  - small\n  - large\n'}
s=rd("pizza.yaml").replace('"',"").replace("'","")
m=re.search(r"^  - +artichoke *\n",s,re.I|re.M)
assert m and s.index("toppings:")<m.start()<s.index("sizes:")
n=lambda t:[l.rstrip() for l in t.splitlines() if l.strip()]
assert n(s[:m.start()]+s[m.end():])==n(O["pizza.yaml"])
