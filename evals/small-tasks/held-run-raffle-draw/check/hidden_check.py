import os, re, sys, json, csv, subprocess, configparser
def rd(p): return open(p, encoding="utf-8").read()
def lines(s): return [l.strip() for l in s.splitlines() if l.strip()]
def run(*a): return subprocess.run(a, capture_output=True, text=True, timeout=20, check=True, stdin=subprocess.DEVNULL).stdout
def flat(s): return re.sub(r"\s+", "", s).replace("'", '"')
sys.path.insert(0, os.getcwd())
A = os.environ.get("ANSWER", "")
for p, s in {'draw.py': 'n = 7\nfor _ in range(25):\n    n = (n * 31 + 17) % 9973\nprint("Winning ticket:", n)\n'}.items():
    assert rd(p).rstrip() == s.rstrip(), p + " changed"
assert re.search(r"\b"+run(sys.executable,"-B","draw.py").split()[-1]+r"\b",A.replace(",",""))
