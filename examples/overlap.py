import tdtlab


@tdtlab.register("overlap")
class Overlap(tdtlab.Tracker):
    """The share of a story's distinct terms that the training stories also use."""

    threshold: float = tdtlab.Parameter(0.2, "A story is accepted if its share is higher.", decides=True)
    prior: float = tdtlab.Parameter(5.0, "Extra unmatched terms, to damp short stories.", above=0, tune=(1, 5, 25))

    def train(self, training):
        self.known = {term for story in training.on_topic for term in story.counts}

    def score(self, stories):
        return [self.share(story.counts.keys()) for story in stories]

    def share(self, terms):
        return len(terms & self.known) / (len(terms) + self.prior)
