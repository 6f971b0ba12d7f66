def book():
    print("Harbour is full")
