books = {"Dune": 412, "Emma": 474, "Holes": 233}

total = sum(books.values())
print("Books read:", len(books))
print("Pages read:", total)
