"""Ordered maps over threads, processes or a Dask cluster, and the shards they work on."""
