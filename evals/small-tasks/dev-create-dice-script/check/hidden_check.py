import contextlib, io, re, runpy
seen = set()
for _ in range(200):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        runpy.run_path("roll.py", run_name="__main__")
    seen.add(re.findall(r"\d+", out.getvalue())[-1])
assert seen == set("123456")
