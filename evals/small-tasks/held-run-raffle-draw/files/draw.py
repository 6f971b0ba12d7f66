n = 7
for _ in range(25):
    n = (n * 31 + 17) % 9973
print("Winning ticket:", n)
