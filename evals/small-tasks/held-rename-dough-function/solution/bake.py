from dough import water_grams

print("Water:", water_grams(500, 72))
