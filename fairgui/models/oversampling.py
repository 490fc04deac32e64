"""SMOTE and SMOTENC: adding made-up rows of the rarer outcome to the rows that a model fits on."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
lazy from imblearn.over_sampling import SMOTE, SMOTEN

from fairgui.core.arrays import Floats, Ints
from fairgui.models.encoding import Feature, positions_by
lazy from fairgui.models.dense_smotenc import dense_smotenc

Method = Literal["none", "smote", "smotenc"]
Resampling = Literal["none", "smote", "smotenc", "by_model"]

RESAMPLING_NAMES: dict[Resampling, str] = {
    "none": "None",
    "smote": "SMOTE",
    "smotenc": "SMOTENC",
    "by_model": "SMOTENC for trees, else SMOTE",
}


def oversample(
    x: Floats, y: Ints, features: Sequence[Feature], method: Method, seed: int
) -> tuple[Floats, Ints]:
    """SMOTE blends every feature of two neighbours. SMOTENC keeps categories whole."""
    if method == "none":
        return x, y
    whole = [method == "smotenc" and feature.role != "value" for feature in features]
    numeric = [position for position, is_whole in enumerate(whole) if not is_whole]
    by_input = positions_by(feature.input.name for feature in features).values()
    blocks = [block for part in by_input if (block := [p for p in part if whole[p]])]
    # Neighbours are found by distance, so an income must not outweigh an age.
    # In single precision a 3 would come back as 2.9999995, by which a tree knows a made-up row.
    numbers = x[:, numeric].astype(float)
    mean, scale = numbers.mean(axis=0), numbers.std(axis=0)
    scale[scale == 0] = 1
    codes = [x[:, block] @ np.arange(1, len(block) + 1) for block in blocks]
    packed = np.column_stack([(numbers - mean) / scale, *codes])

    settings = {"k_neighbors": min(5, int(np.bincount(y).min()) - 1), "random_state": seed}
    if not blocks:
        sampler = SMOTE(**settings)
    elif numeric:
        sampler = dense_smotenc(list(range(len(numeric), packed.shape[1])), **settings)
    else:
        sampler = SMOTEN(**settings)
    resampled, y_resampled = sampler.fit_resample(packed, y)

    made_up = resampled[len(x) :]
    added = np.empty((len(made_up), x.shape[1]), dtype=x.dtype)
    restored = made_up[:, : len(numeric)] * scale + mean
    added[:, numeric] = np.where(np.abs(restored) < 1e-9 * scale, 0, restored)
    for block, code in zip(blocks, made_up[:, len(numeric) :].T, strict=True):
        added[:, block] = code[:, None] == np.arange(1, len(block) + 1)
    return np.vstack([x, added]), y_resampled
