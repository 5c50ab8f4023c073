"""Apart from the methods themselves, so that `--help` can list them without importing NumPy."""

SCREENS = ("variation", "variation-by-period", "averaging", "averaging-by-period")
CLUSTERERS = ("linkage", "kmeans", "affinity", "two-stage-kmeans", "two-stage-affinity")
METHODS = ("default", "matching", "pairwise", "nearest", "prototypes", *SCREENS, *CLUSTERERS)
SOURCES = ("index", "mask", "both")
CONCRETENESS_METHODS = ("default", "stored", "norms", "target-norm", "sentence-norm", "centroids", "transformer")
