title: Tides
author: Marit Olsen
year: 1987
