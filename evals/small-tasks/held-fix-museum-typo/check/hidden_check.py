import os, re, sys, json, csv, subprocess, configparser
def rd(p): return open(p, encoding="utf-8").read()
def lines(s): return [l.strip() for l in s.splitlines() if l.strip()]
def run(*a): return subprocess.run(a, capture_output=True, text=True, timeout=20, check=True, stdin=subprocess.DEVNULL).stdout
def flat(s): return re.sub(r"\s+", "", s).replace("'", '"')
sys.path.insert(0, os.getcwd())
A = os.environ.get("ANSWER", "")
S = {'visit.html': '<!doctype html>\n<html>\n<head><title>Harbour Museum</title><link rel="stylesheet" href="site.css"></head>\n<body>\n  <h1>Harbour Museum</h1>\n  <h2>Current Exhibition</h2>\n  <p>Maps of the northern coast, until October.</p>\n</body>\n</html>\n'}
for p, s in {'site.css': 'h1 { color: navy; }\np { line-height: 1.5; }\n'}.items():
    assert rd(p).rstrip() == s.rstrip(), p + " changed"
assert flat(rd("visit.html"))==flat(S["visit.html"])
