import unittest

from postage import price


class PostageTest(unittest.TestCase):
    def test_letter(self):
        self.assertEqual(price(100), 85)

    def test_padded_envelope(self):
        self.assertEqual(price(500), 160)

    def test_parcel(self):
        self.assertEqual(price(900), 320)


if __name__ == "__main__":
    unittest.main()
