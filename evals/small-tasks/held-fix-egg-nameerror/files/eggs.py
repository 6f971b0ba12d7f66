laid = {"Mon": 9, "Tue": 11, "Wed": 7}

total = sum(laid.values())
boxes = total // 6

print(f"Eggs: {total}")
print(f"Full boxes: {boxs}")
