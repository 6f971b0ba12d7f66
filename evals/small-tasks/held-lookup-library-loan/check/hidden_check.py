import os, re, sys, json, csv, subprocess, configparser
def rd(p): return open(p, encoding="utf-8").read()
def lines(s): return [l.strip() for l in s.splitlines() if l.strip()]
def run(*a): return subprocess.run(a, capture_output=True, text=True, timeout=20, check=True, stdin=subprocess.DEVNULL).stdout
def flat(s): return re.sub(r"\s+", "", s).replace("'", '"')
sys.path.insert(0, os.getcwd())
A = os.environ.get("ANSWER", "")
for p, s in {'loans.yaml': 'book:\n  loan_days: 21\n  max_items: 10\ndvd:\n  loan_days: 6\n  max_items: 3\nmagazine:\n  loan_days: 14\n  max_items: 5\n', 'hours.txt': 'Weekdays 9-17\nSaturday 10-13\n'}.items():
    assert rd(p).rstrip() == s.rstrip(), p + " changed"
assert re.search(r"\b(6|six)\b",A,re.I)
