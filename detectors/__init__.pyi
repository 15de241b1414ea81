from .nearest_event.detector import NearestEvent as NearestEvent
from .nearest_neighbour import NearestNeighbour as NearestNeighbour
from .periods import Periods as Periods
from .storylines.detector import Storylines as Storylines
from .umass.average_link import AverageLink as AverageLink
from .umass.centroid import Centroid as Centroid
from .umass.complete_link import CompleteLink as CompleteLink
from .umass.single_link import SingleLink as SingleLink
