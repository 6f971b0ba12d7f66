ENTRIES = []


def issue_refund(order_id, amount):
    ENTRIES.append((order_id, -amount))
