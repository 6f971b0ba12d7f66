# Weather station settings
station: rooftop
interval_seconds: 300
sensors:
  - wind
  - rain
