book:
  loan_days: 21
  max_items: 10
dvd:
  loan_days: 6
  max_items: 3
magazine:
  loan_days: 14
  max_items: 5
