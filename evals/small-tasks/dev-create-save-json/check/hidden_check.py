import json
assert json.load(open('save.json')) == {'level': 1, 'coins': 50}
