"""scikit-learn estimators whose model is a weighted sum of small evolved programs."""

from cgplib.estimators.scikit import CGPClassifier, CGPRegressor

__all__ = ["CGPClassifier", "CGPRegressor"]
