"""Monthly spending summary."""

LIM = 150

SPENDING = [
    ("food", 92),
    ("travel", 40),
    ("food", 81),
    ("books", 24),
    ("travel", 35),
    ("garden", 58),
]


def by_category(rows):
    totals = {}
    for category, amount in rows:
        totals[category] = totals.get(category, 0) + amount
    return totals


def over_budget(totals):
    return [name for name, amount in totals.items() if amount > LIM]


def main():
    totals = by_category(SPENDING)
    for name in sorted(totals):
        print(name, totals[name])
    print("Allowed per category:", LIM)
    print("Over:", ", ".join(over_budget(totals)))


if __name__ == "__main__":
    main()
