"""Shipping rules for the web shop."""

FREE_FROM = 50
RATES = {
    "domestic": 4.5,
    "europe": 9.0,
    "world": 18.0,
}


def zone_for(country):
    if country == "NL":
        return "domestic"
    if country in ("BE", "DE", "FR"):
        return "europe"
    return "world"


def is_free(subtotal):
    return subtotal >= FREE_FROM


def shipping_cost(country, subtotal):
    if is_free(subtotal):
        return 0
    return RATES[zone_for(country)]


def delivery_days(country):
    days = {"domestic": 1, "europe": 4, "world": 12}
    return days[zone_for(country)]


def label(order_id, country):
    return f"{country}-{order_id:06d}"
