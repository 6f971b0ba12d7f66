import os, re, json, subprocess, configparser
ANSWER = os.environ.get("ANSWER", "")
def read(p): return open(p).read()
def old(p): return read("_check/old/" + p + ".orig")
def lines(t, indent=False):
    """Non-blank lines, ignoring quotes, semicolons and spacing (indentation kept on request)."""
    return [(re.match(r" *", l)[0] if indent else "") + re.sub(r"[\s\"';]", "", l) for l in t.splitlines() if l.strip()]
def same(p, text):
    i = p.endswith((".yml", ".yaml"))
    assert lines(read(p), i) == lines(text, i), p
def kept(p, *but):
    """Every original line is still there, in order, except those holding one of `but`."""
    now = iter(lines(read(p)))
    assert all(l in now for l in lines("\n".join(l for l in old(p).splitlines() if not any(b in l for b in but)))), p
def run(c): return subprocess.run(c, shell=True, check=True, stdout=subprocess.PIPE, text=True, timeout=20).stdout.strip()
def js(code): subprocess.run(["node", "-e", "const eq=require('assert').deepStrictEqual;" + code], check=True, timeout=20)
def ini(t):
    c = configparser.ConfigParser(); c.read_string(t)
    return {s: dict(c[s]) for s in c.sections()}
def says(r): assert re.search(r, ANSWER, re.I), r
