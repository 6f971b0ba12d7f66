from collections import Counter


def most_common(text):
    return [word for word, _ in Counter(text.split()).most_common()]
