def open_ticket(subject):
    ticket = {"subject": subject}
    return ticket
