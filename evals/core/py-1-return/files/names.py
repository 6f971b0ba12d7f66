def full_name(first, last):
    name = first + " " + last
