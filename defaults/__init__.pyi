from .judging import judge as judge
from .training import train as train
