colour: blue
size: 3
