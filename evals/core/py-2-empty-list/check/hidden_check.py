from stats import average, spread

assert (average([]), average([1, 2]), spread([3, 8])) == (0, 1.5, 5)
