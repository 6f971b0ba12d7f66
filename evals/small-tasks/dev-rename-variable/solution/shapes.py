width = 4
height = 3
print(width * height)
