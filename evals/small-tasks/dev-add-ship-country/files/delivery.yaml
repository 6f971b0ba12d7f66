carrier: parcelhop
countries:
  - DE
  - ES
  - FR
tracking: true
max_weight_kg: 20
