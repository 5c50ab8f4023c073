"""Each result's lines at a terminal, a module for each topic. Importing a module registers its layouts."""

from wordrift.present.layouts import change, clusters, concreteness, corpus, evaluation, lexis, words
from wordrift.present.terminal import lines

__all__ = ["change", "clusters", "concreteness", "corpus", "evaluation", "lexis", "lines", "words"]
