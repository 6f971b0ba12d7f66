import os, re, sys, json, csv, subprocess, configparser
def rd(p): return open(p, encoding="utf-8").read()
def lines(s): return [l.strip() for l in s.splitlines() if l.strip()]
def run(*a): return subprocess.run(a, capture_output=True, text=True, timeout=20, check=True, stdin=subprocess.DEVNULL).stdout
def flat(s): return re.sub(r"\s+", "", s).replace("'", '"')
sys.path.insert(0, os.getcwd())
A = os.environ.get("ANSWER", "")
O = {'untitled2.txt': 'Toast for the wedding\n\nThank everyone for coming.\nTell the canoe story.\n', 'untitled1.txt': 'Collect suit\nBook taxi\n'}
for p, s in {'untitled1.txt': 'Collect suit\nBook taxi\n'}.items():
    assert rd(p).rstrip() == s.rstrip(), p + " changed"
assert not os.path.lexists('untitled2.txt')
assert lines(rd("wedding-toast.txt"))==lines(O["untitled2.txt"])
