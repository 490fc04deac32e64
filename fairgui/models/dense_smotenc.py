"""imbalanced-learn's SMOTENC, with its two slow steps done on dense arrays.

It turns every table into a sparse matrix, on which finding neighbours and decoding categories take
ten times as long, and hold the GIL.
"""

from typing import Any

from imblearn.over_sampling import SMOTENC
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import OneHotEncoder


class _Neighbours(NearestNeighbors):
    def fit(self, x: Any, y: Any = None) -> Any:
        return super().fit(x.toarray())

    def kneighbors(self, x: Any, **options: Any) -> Any:
        return super().kneighbors(x.toarray(), **options)


class _Categories(OneHotEncoder):
    def inverse_transform(self, x: Any) -> Any:
        return super().inverse_transform(x.astype("int8").toarray())


def dense_smotenc(categories: list[int], k_neighbors: int, random_state: int) -> SMOTENC:
    return SMOTENC(
        categories,
        categorical_encoder=_Categories(),
        k_neighbors=_Neighbours(n_neighbors=k_neighbors + 1, algorithm="brute"),
        random_state=random_state,
    )
