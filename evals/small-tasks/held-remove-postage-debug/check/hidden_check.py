import os, re, sys, json, csv, subprocess, configparser
def rd(p): return open(p, encoding="utf-8").read()
def lines(s): return [l.strip() for l in s.splitlines() if l.strip()]
def run(*a): return subprocess.run(a, capture_output=True, text=True, timeout=20, check=True, stdin=subprocess.DEVNULL).stdout
def flat(s): return re.sub(r"\s+", "", s).replace("'", '"')
sys.path.insert(0, os.getcwd())
A = os.environ.get("ANSWER", "")
S = {'postage.js': 'function postage(grams) {\n  const steps = Math.ceil(grams / 100);\n  return 80 + steps * 25;\n}\n\nconsole.log("Price:", postage(250));\n'}
assert "DEBUG" not in rd("postage.js") and run("node","postage.js").strip()=="Price: 155"
assert all(flat(x).rstrip(";") in flat(rd("postage.js")) for x in lines(S["postage.js"]))
