import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from wordrift.encoder.projection import fit_projection


def test_the_projection_is_scikit_learns_standardised_pca():
    generator = np.random.default_rng(0)
    vectors = generator.normal(size=(500, 12)) @ generator.normal(size=(12, 12)) * np.arange(12) + 7
    mean, matrix = fit_projection(vectors, 5)
    expected = PCA(5).fit_transform(StandardScaler().fit_transform(vectors))
    np.testing.assert_allclose((vectors - mean) @ matrix, expected, atol=1e-4)
