def calculate_vat(net):
    return round(net * 0.2, 2)


def gross(net):
    return net + calculate_vat(net)
