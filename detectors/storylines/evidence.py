"""The evidence that a story belongs to an event. Most of it is relative, so that it means the same on any news."""

from typing import Any, NamedTuple

import numpy as np

from tdtlab.compiled import borrowing_kernel
from tdtlab.detectors.storylines.likeness import Likeness
from tdtlab.interfaces import Floats, kernel

INPUTS = (
    *("cosine", "mean_cosine", "leads", "lead", "names", "coverage", "peak", "shared_terms"),
    *("scattered", "run_terms", "run_place"),
    *("new_names", "new_numbers", "new_lead", "new_terms"),
    *("single", "size", "cohesion", "usual_cosine", "cosine_to_usual", "cosine_to_cohesion", "cosine_to_ordinary"),
    *("vote", "nearest_member", "rival", "margin", "nearest", "fifth", "furthest", "usual_nearest"),
    *("dated", "idle", "idle_to_gap", "idle_to_usual", "length", "name_share", "ordinariness"),
)
STREAM = np.dtype([("seen", "f8"), ("nearest", "f8"), ("ages", "f8"), ("age_weights", "f8")])
"""Running means over the stories that have a neighbour: the cosine to the nearest, and the log of its age in days."""
_STREAM_SPAN = 200  # stories


class Candidate(NamedTuple):
    """What is known of an event besides its likeness to the story."""

    size: int
    usual_cosine: float
    """The mean cosine with which its stories joined it."""
    idle_days: float
    gap_days: float
    vote: float
    """Its share of the story's neighbours, the nearer counting for more."""
    nearest_member: float
    rival: float
    """The highest cosine of any other candidate."""


class Story(NamedTuple):
    neighbour_cosines: Floats
    terms: int
    ordinariness: float
    dated: bool


@borrowing_kernel
def fill_evidence(inputs: Floats, like: Likeness, event: Candidate, story: Story, stream: Any) -> None:
    """Write the `INPUTS`, in their order. Cosines are given as roots, which spreads out the low ones."""
    several, idle = event.size > 1, np.log1p(event.idle_days)
    # What they share.
    shared = (
        np.sqrt(like.cosine),
        np.sqrt(like.mean_cosine),
        np.sqrt(like.leads),
        np.sqrt(like.lead),
        np.sqrt(like.names),
        np.sqrt(like.coverage),
        like.peak,
        np.log1p(like.shared_terms),
        np.sqrt(like.scattered),
        np.log1p(like.run_terms),
        like.run_place,
    )
    # What the story brings that the event lacks.
    new = (
        like.new_names,
        like.new_numbers,
        like.new_lead,
        like.new_terms,
    )
    # How tight the event is, and whether the story fits as its others did.
    fit = (
        0.0 if several else 1.0,
        np.log(min(event.size, 200)),
        np.sqrt(like.cohesion),
        np.sqrt(event.usual_cosine),
        np.log((like.cosine + 0.02) / (event.usual_cosine + 0.02)) if several else 0.0,
        np.log((like.mean_cosine + 0.02) / (like.cohesion + 0.02)) if several else 0.0,
        np.log((like.mean_cosine + 0.01) / (story.ordinariness + 0.01)),
    )
    # What else the story is near.
    near = (
        event.vote,
        np.sqrt(event.nearest_member),
        np.sqrt(event.rival),
        np.sqrt(like.cosine) - np.sqrt(event.rival),
        np.sqrt(np.float64(story.neighbour_cosines[0])),
        np.sqrt(np.float64(story.neighbour_cosines[4])),
        np.sqrt(np.float64(story.neighbour_cosines[-1])),
        np.sqrt(stream.nearest),
    )
    # Time. The order of an undated stream may mean nothing, so it is not used.
    time = (
        1.0 if story.dated else 0.0,
        idle,
        np.log((event.idle_days + 1) / (event.gap_days + 1)) if several else 0.0,
        idle - stream.ages / stream.age_weights if stream.age_weights else 0.0,
    )
    # The story itself.
    own = (
        np.log1p(story.terms),
        like.name_share,
        np.sqrt(story.ordinariness),
    )
    for k, value in enumerate(shared + new + fit + near + time + own):
        inputs[k] = value


@kernel
def remember_nearest(stream: Any, cosine: float, age_days: float) -> None:
    stream.seen += 1
    stream.nearest += (cosine - stream.nearest) / min(stream.seen, _STREAM_SPAN)
    kept = 1 - 1 / _STREAM_SPAN
    stream.ages = kept * stream.ages + cosine**2 * np.log1p(age_days)
    stream.age_weights = kept * stream.age_weights + cosine**2
