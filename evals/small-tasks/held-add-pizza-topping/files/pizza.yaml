name: Garden special
toppings:
  - olives
  - peppers
  - basil
sizes:
  - small
  - large
