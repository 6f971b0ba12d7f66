class Basket:
    """What a customer is about to buy."""

    def __init__(self, customer, currency="EUR"):
        self.customer = customer
        self.currency = currency
        self.lines = {}

    def add(self, product, quantity=1):
        if quantity <= 0:
            raise ValueError("quantity must be positive")
        held = self.lines.get(product, 0)
        self.lines[product] = held + quantity

    def remove(self, product):
        if product not in self.lines:
            raise KeyError(product.name)
        del self.lines[product]

    def subtotal(self):
        return sum(p.price * n for p, n in self.lines.items())

    def discount(self):
        if self.customer.is_member:
            return self.subtotal() * 0.10
        return 0

    def shipping(self):
        weight = sum(p.weight * n for p, n in self.lines.items())
        if self.subtotal() >= 50:
            return 0
        return 4.90 if weight < 2 else 7.90

    def total(self):
        amount = self.subtotal() - self.discount() + self.shipping()
        return round(amount, 2)

    def describe(self):
        rows = [f"{n} x {p.name}" for p, n in self.lines.items()]
        return ", ".join(rows) + f": {self.total()} {self.currency}"
