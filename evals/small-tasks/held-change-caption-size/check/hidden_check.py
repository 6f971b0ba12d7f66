import os, re, sys, json, csv, subprocess, configparser
def rd(p): return open(p, encoding="utf-8").read()
def lines(s): return [l.strip() for l in s.splitlines() if l.strip()]
def run(*a): return subprocess.run(a, capture_output=True, text=True, timeout=20, check=True, stdin=subprocess.DEVNULL).stdout
def flat(s): return re.sub(r"\s+", "", s).replace("'", '"')
sys.path.insert(0, os.getcwd())
A = os.environ.get("ANSWER", "")
S = {'gallery.css': '.photo {\n  width: 240px;\n  border: 1px solid #ccc;\n}\n\n.caption {\n  font-size: 15px;\n  color: #444;\n}\n\n.credit {\n  font-size: 9px;\n}\n'}
assert flat(rd("gallery.css"))==flat(S["gallery.css"])
