import json
assert json.load(open('package.json')) == {'name': 'word-ladder', 'version': '0.2.0', 'scripts': {'test': 'node test.js', 'start': 'node game.js'}}
