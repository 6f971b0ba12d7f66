ORDERS = [
    {"id": 1, "cents": 1250},
    {"id": 2, "cents": 499},
]
