import unittest
from pricing import bulk_price, discount


class PricingTest(unittest.TestCase):
    def test_half_off(self):
        self.assertEqual(discount(80, 50), 40)

    def test_single_unit(self):
        self.assertEqual(bulk_price(5, 1), 5)

    def test_dozen_rebate(self):
        self.assertEqual(bulk_price(5, 12), 55)


unittest.main()
