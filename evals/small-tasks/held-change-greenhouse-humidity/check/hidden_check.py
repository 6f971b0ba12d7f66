import os, re, sys, json, csv, subprocess, configparser
def rd(p): return open(p, encoding="utf-8").read()
def lines(s): return [l.strip() for l in s.splitlines() if l.strip()]
def run(*a): return subprocess.run(a, capture_output=True, text=True, timeout=20, check=True, stdin=subprocess.DEVNULL).stdout
def flat(s): return re.sub(r"\s+", "", s).replace("'", '"')
sys.path.insert(0, os.getcwd())
A = os.environ.get("ANSWER", "")
S = {'greenhouse.ini': '[day]\ntemperature = 24\nhumidity = 60\n\n[night]\ntemperature = 16\nhumidity = 70\n\n[vents]\nauto = yes\n'}
assert flat(rd("greenhouse.ini"))==flat(S["greenhouse.ini"])
