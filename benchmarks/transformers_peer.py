"""sentence-transformers with its defaults. It needs PyTorch, so it runs in a Python of its own.

`transformers_peer.py TEXTS.json VECTORS.npy` saves the texts' vectors, and prints the seconds that
encoding them took.
"""

import json
import sys
import time

import numpy as np
from sentence_transformers import SentenceTransformer

if __name__ == "__main__":
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    with open(sys.argv[1]) as file:
        texts = json.load(file)
    start = time.perf_counter()
    vectors = model.encode(texts)
    print(time.perf_counter() - start)
    np.save(sys.argv[2], vectors)
