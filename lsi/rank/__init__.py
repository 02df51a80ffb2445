"""A query to scored passages. Nothing here imports SciPy or scikit-learn."""

from lsi.errors import UsageError
from lsi.options import Options
from lsi.rank.bm25 import Lexical
from lsi.rank.hybrid import Hybrid
from lsi.rank.latent import Latent
from lsi.rank.ranker import Ranker

# By the value of --mode.
RANKERS: dict[str, Ranker] = {
    "hybrid": Hybrid(),
    "latent": Latent(),
    "lexical": Lexical(),
}


def ranker_for(options: Options) -> Ranker:
    if options.mode not in RANKERS:
        raise UsageError(f"No mode is called {options.mode}. Use one of: {', '.join(RANKERS)}.")
    if options.scaling != 1 and not RANKERS[options.mode].takes_scaling:
        raise UsageError("--scaling applies to the latent ranker. Add --mode latent.")
    return RANKERS[options.mode]
