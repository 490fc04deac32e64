"""The quicker SMOTENC against imbalanced-learn's own."""

import numpy as np
from imblearn.over_sampling import SMOTENC

from fairgui.models.dense_smotenc import dense_smotenc


def test_dense_smotenc_makes_the_same_rows_as_the_library():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.normal(size=(600, 3)), rng.integers(0, 4, (600, 2))])
    y = (rng.random(600) < 0.3).astype(int)
    ours, _ = dense_smotenc([3, 4], 5, 1).fit_resample(x, y)
    theirs, _ = SMOTENC([3, 4], random_state=1).fit_resample(x, y)
    assert len(ours) > 600
    np.testing.assert_allclose(ours, theirs)
