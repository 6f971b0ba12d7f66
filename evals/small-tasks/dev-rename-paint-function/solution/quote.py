from paint import litres_needed

print("Hallway:", litres_needed(30, 2), "litres")
