def pay():
    print("Paid")
