"""The measures of one ranking, as trec_eval defines them."""

from collections.abc import Mapping, Sequence
from math import log2

DEPTH = 1000


def measure(scores: Mapping[str, float], grades: Mapping[str, int]) -> dict[str, float]:
    """Judge a run for a query that has a relevant document. Ties go by descending id."""
    ranking = sorted(scores, key=lambda id: (scores[id], id), reverse=True)[:DEPTH]
    gains = [max(grades.get(id, 0), 0) for id in ranking]
    ideal = sorted((grade for grade in grades.values() if grade > 0), reverse=True)
    ranks = [rank for rank, gain in enumerate(gains, 1) if gain]
    return {
        "ndcg@10": _discounted(gains[:10]) / _discounted(ideal[:10]),
        "map": sum(found / rank for found, rank in enumerate(ranks, 1)) / len(ideal),
        "mrr": 1 / ranks[0] if ranks else 0,
        "mrr@10": 1 / ranks[0] if ranks and ranks[0] <= 10 else 0,
        "p@10": sum(rank <= 10 for rank in ranks) / 10,
        "recall@100": sum(rank <= 100 for rank in ranks) / len(ideal),
    }


def _discounted(gains: Sequence[int]) -> float:
    return sum(gain / log2(rank + 1) for rank, gain in enumerate(gains, 1))
