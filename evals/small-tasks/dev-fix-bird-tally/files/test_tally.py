from tally import tally

got = tally(["wren", "robin", "wren"])
assert got == {"wren": 2, "robin": 1}, f"expected wren 2 and robin 1, got {got}"
print("ok")
