from paint import calc

print("Hallway:", calc(30, 2), "litres")
