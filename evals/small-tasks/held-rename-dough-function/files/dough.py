def calc(flour, hydration):
    return flour * hydration // 100
