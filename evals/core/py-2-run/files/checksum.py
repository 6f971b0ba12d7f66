import zlib

print(zlib.crc32(b"harbour") % 100000)
