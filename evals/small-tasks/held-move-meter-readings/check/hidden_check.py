import os, re, sys, json, csv, subprocess, configparser
def rd(p): return open(p, encoding="utf-8").read()
def lines(s): return [l.strip() for l in s.splitlines() if l.strip()]
def run(*a): return subprocess.run(a, capture_output=True, text=True, timeout=20, check=True, stdin=subprocess.DEVNULL).stdout
def flat(s): return re.sub(r"\s+", "", s).replace("'", '"')
sys.path.insert(0, os.getcwd())
A = os.environ.get("ANSWER", "")
O = {'meter-2022.csv': 'month,kwh\nJan,310\nFeb,284\n', 'meter-2023.csv': 'month,kwh\nJan,295\nFeb,270\n'}
for p, s in {'meter-2023.csv': 'month,kwh\nJan,295\nFeb,270\n'}.items():
    assert rd(p).rstrip() == s.rstrip(), p + " changed"
assert not os.path.lexists('meter-2022.csv')
assert lines(rd("archive/meter-2022.csv"))==lines(O["meter-2022.csv"])
