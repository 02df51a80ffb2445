"""Files -> documents: the folder walk, and one module for each format.

`walk` lists files, `registry` names each one's reader, and `files` runs it, in a worker process if
it might crash. A format's library is imported only when such a file is met.
"""

# Raise this whenever a reader changes what it extracts, so that indexes read their files again.
VERSION = 3
