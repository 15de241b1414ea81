"""Supervised adaptive tracking, as in TDT2004."""

from tdtlab.tasks.tracking import Tracking


class SupervisedTracking(Tracking):
    """Tracking in which the tracker is told the true label of each story that it accepts."""

    default_measures = ("utility", "cost", "precision")

    feedback = True
