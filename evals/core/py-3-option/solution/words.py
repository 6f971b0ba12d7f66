from collections import Counter


def most_common(text, limit=None):
    return [word for word, _ in Counter(text.split()).most_common(limit)]
