principal = 143000
rate = 0.043 / 12
months = 25 * 12

payment = principal * rate / (1 - (1 + rate) ** -months)
print(f"Monthly payment: {payment:.2f}")
