import os, re, sys, json, csv, subprocess, configparser
def rd(p): return open(p, encoding="utf-8").read()
def lines(s): return [l.strip() for l in s.splitlines() if l.strip()]
def run(*a): return subprocess.run(a, capture_output=True, text=True, timeout=20, check=True, stdin=subprocess.DEVNULL).stdout
def flat(s): return re.sub(r"\s+", "", s).replace("'", '"')
sys.path.insert(0, os.getcwd())
A = os.environ.get("ANSWER", "")
r=[[c.strip().lower() for c in x] for x in csv.reader(lines(rd("choir.csv")),skipinitialspace=True)]
assert r[0]==["name","voice"] and sorted(r[1:])==[["ines","alto"],["tomas","bass"]]
