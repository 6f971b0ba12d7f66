from app.helpers import parse_date

print(parse_date("2020-01-02"))
