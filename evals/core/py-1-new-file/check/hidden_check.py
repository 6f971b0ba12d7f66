from temperature import to_fahrenheit

assert [round(to_fahrenheit(degrees), 6) for degrees in (-40, 0, 37)] == [-40, 32, 98.6]
