from tags import add_tag

assert [add_tag("x"), add_tag("y"), add_tag("z", ["w"])] == [["x"], ["y"], ["w", "z"]]
