import unittest
import darts


class DartsTest(unittest.TestCase):
    def test_double(self):
        self.assertEqual(darts.double(20), 40)

    def test_treble(self):
        self.assertEqual(darts.treble(19), 57)

    def test_bullseye(self):
        self.assertEqual(darts.bullseye(), 50)


if __name__ == "__main__":
    unittest.main()
