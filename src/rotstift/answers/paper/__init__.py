"""The method of Horbach, Palmer and Wolska (2014): cluster once, grade each cluster's central member."""

from rotstift.answers.paper.clustering import Clusterer, Clustering
from rotstift.answers.paper.features import features, reference_keywords

__all__ = ["Clusterer", "Clustering", "features", "reference_keywords"]
