import os, re, sys, json, csv, subprocess, configparser
def rd(p): return open(p, encoding="utf-8").read()
def lines(s): return [l.strip() for l in s.splitlines() if l.strip()]
def run(*a): return subprocess.run(a, capture_output=True, text=True, timeout=20, check=True, stdin=subprocess.DEVNULL).stdout
def flat(s): return re.sub(r"\s+", "", s).replace("'", '"')
sys.path.insert(0, os.getcwd())
A = os.environ.get("ANSWER", "")
O = {'profiles/pla.ini': '[printer]\nnozzle = 0.4\nbed_temp = 60\nhotend_temp = 205\n', 'profiles/petg.ini': '[printer]\nnozzle = 0.4\nbed_temp = 80\nhotend_temp = 240\n'}
for p, s in {'profiles/pla.ini': '[printer]\nnozzle = 0.4\nbed_temp = 60\nhotend_temp = 205\n', 'profiles/petg.ini': '[printer]\nnozzle = 0.4\nbed_temp = 80\nhotend_temp = 240\n'}.items():
    assert rd(p).rstrip() == s.rstrip(), p + " changed"
assert lines(rd("profiles/pla-test.ini"))==lines(O["profiles/pla.ini"])
