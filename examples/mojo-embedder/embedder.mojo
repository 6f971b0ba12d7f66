"""An embedder for Cinch that needs no model: it hashes words and their three-letter runs into a vector.

It answers each line {"texts":[…]} with a line {"embeddings":[[…]]}. Replace `embed` to plug in a model of your own.
"""

from std.ffi import external_call
from std.math import sqrt

comptime DIMENSIONS = 256
comptime END_OF_INPUT = -1


def read_byte() -> Int:
    return Int(external_call["getchar", Int32]())


def read_string() -> List[Int]:
    """The bytes of a JSON string whose opening quote has been read. An escaped character becomes a blank."""
    var text = List[Int]()
    var byte = read_byte()
    while byte != ord('"') and byte != END_OF_INPUT:
        if byte == ord("\\"):
            if read_byte() == ord("u"):
                for _ in range(4):
                    _ = read_byte()
            byte = ord(" ")
        text.append(byte)
        byte = read_byte()
    return text^


def add_feature(mut vector: List[Float32], word: List[Int], start: Int, end: Int):
    """Adds a run of letters at the place, and with the sign, that its FNV-1a hash gives."""
    var hash = UInt32(2166136261)
    for index in range(start, end):
        hash = (hash ^ UInt32(word[index])) * 16777619
    vector[Int(hash >> 8) % DIMENSIONS] += Float32(1) if hash >> 31 == 0 else Float32(-1)


def embed(text: List[Int]) -> List[Float32]:
    var vector = List[Float32](length=DIMENSIONS, fill=0)
    var word = List[Int]()
    for index in range(len(text) + 1):
        var byte = text[index] if index < len(text) else ord(" ")
        if ord("A") <= byte <= ord("Z"):
            word.append(byte + 32)
        elif ord("a") <= byte <= ord("z") or ord("0") <= byte <= ord("9") or byte > 127:
            word.append(byte)
        elif len(word) > 0:
            add_feature(vector, word, 0, len(word))
            for start in range(len(word) - 2):
                add_feature(vector, word, start, start + 3)
            word.clear()

    var squares = Float32(0)
    for value in vector:
        squares += value * value
    if squares > 0:
        for index in range(DIMENSIONS):
            vector[index] /= sqrt(squares)
    return vector^


def to_json(vector: List[Float32]) -> String:
    var numbers = List[String]()
    for value in vector:
        numbers.append(String(value))
    return "[" + ",".join(numbers) + "]"


def main():
    var vectors = List[String]()
    var in_list = False
    var byte = read_byte()
    while byte != END_OF_INPUT:
        if byte == ord("["):
            in_list = True
        elif byte == ord('"'):
            var text = read_string()
            if in_list:
                vectors.append(to_json(embed(text)))
        elif byte == ord("\n"):
            print('{"embeddings":[' + ",".join(vectors) + "]}", flush=True)
            vectors.clear()
            in_list = False
        byte = read_byte()
