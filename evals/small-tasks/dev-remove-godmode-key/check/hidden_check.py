import json
assert json.load(open('options.json')) == {'difficulty': 'normal', 'lives': 3, 'sound': True}
