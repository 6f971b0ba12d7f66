carrier: parcelhop
countries:
  - DE
  - ES
  - FR
  - PT
tracking: true
max_weight_kg: 20
