from tags import add_tag

assert add_tag("a") == ["a"]
assert add_tag("b") == ["b"], "a call remembers the one before"
