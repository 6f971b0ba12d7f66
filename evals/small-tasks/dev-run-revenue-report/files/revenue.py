import csv

with open("sales.csv") as f:
    total = sum(int(r["units"]) * int(r["price"]) for r in csv.DictReader(f))
print("Total revenue:", total)
