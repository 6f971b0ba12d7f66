def water_grams(flour, hydration):
    return flour * hydration // 100
