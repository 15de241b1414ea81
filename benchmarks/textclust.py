"""river's TextClust as a tdtlab detector, given the same terms as ours."""

import tdtlab
from tdtlab.text.block import Block


@tdtlab.register("textclust")
class TextClust(tdtlab.Detector):
    """A story's cluster is the micro-cluster nearest to it just after it has been learned."""

    radius: float = tdtlab.Parameter(0.3, "The distance within which a story is merged.", above=0, at_most=1)
    fading_factor: float = tdtlab.Parameter(0.0005, "How fast clusters fade, for each story.", at_least=0)
    auto_r: bool = tdtlab.Parameter(False, "Let it choose the radius for each story.")

    def prepare(self, background: Block | None) -> None:
        from river.cluster import TextClust

        self._model = TextClust(self.radius, self.fading_factor, real_time_fading=False, auto_r=self.auto_r)

    def detect(self, stories: Block) -> tuple[list[int], list[float]]:
        clusters = []
        for story in stories:
            self._model.learn_one(dict(story.counts))
            cluster = self._model.predict_one(dict(story.counts)) if story.counts else None
            clusters.append(-1 if cluster is None else cluster)
        return clusters, [0.0] * len(stories)
