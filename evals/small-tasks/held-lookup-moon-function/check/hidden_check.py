import os, re, sys, json, csv, subprocess, configparser
def rd(p): return open(p, encoding="utf-8").read()
def lines(s): return [l.strip() for l in s.splitlines() if l.strip()]
def run(*a): return subprocess.run(a, capture_output=True, text=True, timeout=20, check=True, stdin=subprocess.DEVNULL).stdout
def flat(s): return re.sub(r"\s+", "", s).replace("'", '"')
sys.path.insert(0, os.getcwd())
A = os.environ.get("ANSWER", "")
for p, s in {'src/main.js': 'const { moonPhase } = require("./almanac");\nconst { label } = require("./moon");\nconsole.log(label(moonPhase(12)));\n', 'src/almanac.js': 'function moonPhase(day) {\n  return (day % 29.5) / 29.5;\n}\nmodule.exports = { moonPhase };\n', 'src/moon.js': 'function label(p) {\n  return p < 0.5 ? "waxing" : "waning";\n}\nmodule.exports = { label };\n'}.items():
    assert rd(p).rstrip() == s.rstrip(), p + " changed"
assert re.search(r"almanac\.js",A)
