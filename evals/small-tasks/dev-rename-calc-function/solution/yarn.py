def total_cost(skeins, price):
    return skeins * price


print("Scarf:", total_cost(3, 6))
print("Jumper:", total_cost(11, 8))
