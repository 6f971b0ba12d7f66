import json
assert json.load(open('level2.json')) == {'name': 'Ice Cave', 'width': 16, 'height': 9, 'enemies': ['bat', 'yeti']}
