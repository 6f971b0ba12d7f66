import csv

with open("rides.csv") as f:
    total = sum(int(row["km"]) for row in csv.DictReader(f))
print(f"Total: {total} km")
