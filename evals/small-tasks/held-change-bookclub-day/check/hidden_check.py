import os, re, sys, json, csv, subprocess, configparser
def rd(p): return open(p, encoding="utf-8").read()
def lines(s): return [l.strip() for l in s.splitlines() if l.strip()]
def run(*a): return subprocess.run(a, capture_output=True, text=True, timeout=20, check=True, stdin=subprocess.DEVNULL).stdout
def flat(s): return re.sub(r"\s+", "", s).replace("'", '"')
sys.path.insert(0, os.getcwd())
A = os.environ.get("ANSWER", "")
S = {'about.md': '# Book club\n\nWe meet every Thursday at 7pm in the library annex.\nNew readers are welcome.\n'}
for p, s in {'reading.md': '# Reading list\n\n- Middlemarch\n- Kindred\n- Solaris\n', 'snacks.txt': 'March: Priya\nApril: Owen\n'}.items():
    assert rd(p).rstrip() == s.rstrip(), p + " changed"
assert flat(rd("about.md"))==flat(S["about.md"])
