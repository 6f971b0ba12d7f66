from dough import calc

print("Water:", calc(500, 72))
