name: Garden special
toppings:
  - olives
  - peppers
  - basil
  - artichoke
sizes:
  - small
  - large
