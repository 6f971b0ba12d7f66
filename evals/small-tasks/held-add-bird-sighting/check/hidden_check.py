import os, re, sys, json, csv, subprocess, configparser
def rd(p): return open(p, encoding="utf-8").read()
def lines(s): return [l.strip() for l in s.splitlines() if l.strip()]
def run(*a): return subprocess.run(a, capture_output=True, text=True, timeout=20, check=True, stdin=subprocess.DEVNULL).stdout
def flat(s): return re.sub(r"\s+", "", s).replace("'", '"')
sys.path.insert(0, os.getcwd())
A = os.environ.get("ANSWER", "")
O = {'sightings.csv': 'date,species,count,place\n2024-05-01,robin,3,garden\n2024-05-04,swan,2,lake\n2024-05-06,kingfisher,1,weir\n'}
l=lines(rd("sightings.csv")); o=lines(O["sightings.csv"])
assert len(l)==5 and l[0]==o[0] and [x for x in l if x in o]==o
assert re.fullmatch("2024-05-09,herons?,2,(the)?weir",flat([x for x in l if x not in o][0]).replace('"',"").lower())
