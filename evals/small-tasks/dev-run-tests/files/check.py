results = [n % 7 for n in range(50)]
print(results.count(0), "checks failed")
