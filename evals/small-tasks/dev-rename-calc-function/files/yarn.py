def calc(skeins, price):
    return skeins * price


print("Scarf:", calc(3, 6))
print("Jumper:", calc(11, 8))
