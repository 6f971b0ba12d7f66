import subprocess
import sys

from words import most_common


def run(*args):
    return subprocess.check_output([sys.executable, "cli.py", "c b b a a a", *args], text=True).strip()


assert (run(), run("--top", "2")) == ("a b c", "a b")
assert (most_common("x y y", limit=1), most_common("x y y")) == (["y"], ["y", "x"])
