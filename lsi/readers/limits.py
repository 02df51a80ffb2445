"""Limits on the resources for one file. Each lies well above what people really bring."""

MB = 1 << 20

# Bytes held at once: a file that is read whole, a part of an Office file, one line or one mail.
WHOLE_BYTES = 256 * MB
# A file that unpacks to more than WHOLE_BYTES, and to this many times its own size, is refused as
# a decompression bomb. Real text compresses 3 to 50 times.
PACKING_RATIO = 200
# Takes the place of WHOLE_BYTES in that rule for nested archives, where ratios multiply.
INNER_BYTES = 4 * MB
# What each member of an archive counts for beyond its size, so that empty ones add up too.
MEMBER_BYTES = 4096
# Mails and archives within each other.
CONTAINER_NESTING = 8
# Levels of lists and objects in a record or in front matter.
NESTING = 64
# Values in front matter, where a few YAML aliases can stand for billions.
FRONT_MATTER_VALUES = 10_000
# What a parser in a worker process may spend on one file.
PARSER_SECONDS = 120.0
PARSER_BYTES = 2048 * MB
# The pixels of a page for OCR, which is A4 at 175 dpi. Its time and memory grow with them.
OCR_PIXELS = 3_000_000
