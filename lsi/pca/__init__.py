"""The same SVD on tables, faces and images."""

from lsi.pca.components import PCA, Analysis, analyse
from lsi.pca.compression import Compressed, compress
from lsi.pca.faces import Eigenfaces, Identification
from lsi.pca.images import Picture
from lsi.pca.portraits import Gallery
from lsi.pca.tables import Table

__all__ = [
    "PCA",
    "Analysis",
    "Compressed",
    "Eigenfaces",
    "Gallery",
    "Identification",
    "Picture",
    "Table",
    "analyse",
    "compress",
]
