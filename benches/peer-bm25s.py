"""bm25s with its defaults and English stems, measured as `ours select` is: peer-bm25s.py TOOLS QUERIES"""

import json
import re
import sys
import time

import bm25s
import Stemmer

tools, queries = ([json.loads(line) for line in open(path, encoding="utf-8")] for path in sys.argv[1:])
stemmer = Stemmer.Stemmer("english")


def texts(schema):
    yield schema.get("description", "")
    for name, inner in schema.get("properties", {}).items():
        yield name
        yield from texts(inner)


def tokens(text):
    return bm25s.tokenize(text, stopwords="en", stemmer=stemmer, show_progress=False)


start = time.perf_counter()
documents = [" ".join([tool["name"], tool["description"], *texts(tool["parameters"])]) for tool in tools]
index = bm25s.BM25()
index.index(tokens([re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", text) for text in documents]), show_progress=False)
indexing = time.perf_counter() - start

times = []
for query in queries:
    start = time.perf_counter()
    index.retrieve(tokens(query["query"]), k=8, show_progress=False)
    times.append((time.perf_counter() - start) * 1e6)
times.sort()
print(indexing * 1e3, times[len(times) // 2], times[len(times) * 99 // 100])
