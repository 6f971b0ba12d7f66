import os, re, sys, json, csv, subprocess, configparser
def rd(p): return open(p, encoding="utf-8").read()
def lines(s): return [l.strip() for l in s.splitlines() if l.strip()]
def run(*a): return subprocess.run(a, capture_output=True, text=True, timeout=20, check=True, stdin=subprocess.DEVNULL).stdout
def flat(s): return re.sub(r"\s+", "", s).replace("'", '"')
sys.path.insert(0, os.getcwd())
A = os.environ.get("ANSWER", "")
S = {'fixtures.txt': 'Otters v Foxes\nOtters v Wrens\nFoxes v Wrens\n'}
for p, s in {'fixtures.js': 'const teams = ["Otters", "Foxes", "Wrens"];\nfor (let i = 0; i < teams.length; i++) {\n  for (let j = i + 1; j < teams.length; j++) {\n    console.log(`${teams[i]} v ${teams[j]}`);\n  }\n}\n'}.items():
    assert rd(p).rstrip() == s.rstrip(), p + " changed"
assert lines(rd("fixtures.txt"))==lines(S["fixtures.txt"])
