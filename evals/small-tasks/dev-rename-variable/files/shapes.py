w = 4
height = 3
print(w * height)
