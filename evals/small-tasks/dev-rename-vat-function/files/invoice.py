def calc_v(net):
    return round(net * 0.2, 2)


def gross(net):
    return net + calc_v(net)
