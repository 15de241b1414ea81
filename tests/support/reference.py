"""The methods again, slowly and plainly, with dictionaries. They share no code with the package."""

import math
from collections import Counter
from statistics import mean, pstdev


class Seen:
    """A story with the statistics known on its arrival."""

    def __init__(self, words, counts, df, cf, size, order):
        self.words, self.counts, self.df, self.cf, self.size, self.order = words, counts, df, cf, size, order
        self.length, self.total = len(words), sum(cf.values())

    def tf(self, count):
        return count and count / (count + 0.5 + 1.5 * self.length / (self.total / self.size))

    def idf(self, word):
        return math.log((self.size + 0.5) / max(self.df[word], 1)) / math.log(self.size + 1)

    def belief(self, word, idf=True):
        return 0.4 + 0.6 * self.tf(self.counts[word]) * (self.idf(word) if idf else 1)

    def probability(self, word):
        return (self.cf[word] + 0.5) / (self.total + 0.5 * (len(self.cf) + 1))

    def vector(self):
        weights = {word: (1 + math.log(count)) * self.idf(word) for word, count in self.counts.items()}
        return unit(weights)


def unit(vector):
    length = math.sqrt(sum(value**2 for value in vector.values()))
    return {word: value / length for word, value in vector.items()}


def dot(one, other):
    return sum(value * other.get(word, 0) for word, value in one.items())


def see(texts, background=(), incremental=False):
    df, cf, size, order, seen = Counter(), Counter(), 0, {}, []
    for row, text in enumerate([*background, *texts]):
        words = text.split()
        for word in words:
            order.setdefault(word, len(order))
        if incremental or row < len(background):
            df, cf, size = df + Counter(set(words)), cf + Counter(words), size + 1
        if row >= len(background):
            seen.append(Seen(words, Counter(words), df, cf, size, order))
    return seen


def summed(stories):
    return sum((story.counts for story in stories), Counter())


def limsi_score(topic, story, weight=0.25):
    total = sum(topic.values())
    ratios = (
        count
        * math.log((weight * topic[word] / total + (1 - weight) * story.probability(word)) / story.probability(word))
        for word, count in story.counts.items()
    )
    return sum(ratios) / story.length if story.length else math.log(1 - weight)


def limsi(topic, stories, threshold=math.inf, alpha=None, steps=math.inf):
    topic, scores = Counter(topic), []
    for story in stories:
        scores.append(limsi_score(topic, story))
        if scores[-1] > threshold and steps > 0:
            steps -= 1
            for word, count in story.counts.items():
                topic[word] += alpha(scores[-1]) * count
    return scores


def expand(topic, past, fraction, depth, size, k1=1.2, b=0.75, k3=7):
    holders = Counter(word for story in past for word in story.counts)
    average = mean(story.length for story in past)

    def relevance(word, r=0, retrieved=0):
        n = holders[word]
        return math.log((r + 0.5) * (len(past) - n - retrieved + r + 0.5) / ((retrieved - r + 0.5) * (n - r + 0.5)))

    def okapi(story):
        norm = k1 * (1 - b + b * story.length / average)
        return sum(
            relevance(word) * (k3 + 1) * q / (k3 + q) * (k1 + 1) * story.counts[word] / (story.counts[word] + norm)
            for word, q in topic.items()
        )

    found = sorted((story for story in past if okapi(story) > 0), key=lambda story: -okapi(story))[:depth]
    held = Counter(word for story in found for word in story.counts)
    offers = {word: r * relevance(word, r, len(found)) for word, r in held.items()}
    best = sorted((word for word in offers if offers[word] > 0), key=lambda word: (-offers[word], past[0].order[word]))
    scale = fraction * sum(topic.values()) / (sum(offers[word] for word in best[:size]) or 1)
    return topic + Counter({word: scale * offers[word] for word in best[:size]})


def cosine(training, stories):
    centroid = unit(sum((Counter(story.vector()) for story in training), Counter()))
    return [dot(centroid, story.vector()) for story in stories]


def query(stories, size):
    counts = summed(stories)
    df = {word: max(max(story.df[word], 1) for story in stories if word in story.counts) for word in counts}
    words = sorted(counts, key=lambda word: (-counts[word], df[word], stories[0].order[word]))[:size]
    return {word: mean(story.tf(story.counts[word]) for story in stories) for word in words}


def evidence(weights, story, idf=True):
    """#WSUM's belief, less 0.4."""
    return sum(weight * (story.belief(word, idf) - 0.4) for word, weight in weights.items()) / (
        sum(weights.values()) or 1
    )


def tdt2_cost(weights, on_topic, off_topic, threshold):
    misses = mean(evidence(weights, story) < threshold for story in on_topic)
    return 0.02 * misses + 0.98 * mean([evidence(weights, story) >= threshold for story in off_topic] or [0])


def optimise(weights, on_topic, off_topic):
    candidates = sorted((evidence(weights, story) for story in on_topic), reverse=True)
    best = min(candidates, key=lambda threshold: round(tdt2_cost(weights, on_topic, off_topic, threshold), 12))
    return best, pstdev(evidence(weights, story) for story in on_topic + off_topic)


def inquery(on_topic, off_topic, stories, theta, size, agglomeration=math.inf, adapted_size=10, saved=1000):
    on_topic, off_topic, weights, scores = list(on_topic), list(off_topic), query(on_topic, size), []
    best, sigma = optimise(weights, on_topic, off_topic)
    for story in stories:
        value = evidence(weights, story)
        scores.append((value - theta * best) / sigma)
        if value <= theta * best:
            off_topic.append(story)
        elif value > agglomeration * best:
            on_topic, off_topic = [*on_topic, story], off_topic[-saved:]
            new = query(on_topic, adapted_size)
            new_best, new_sigma = optimise(new, on_topic, off_topic)
            if tdt2_cost(new, on_topic, off_topic, theta * new_best) <= tdt2_cost(
                weights, on_topic, off_topic, theta * best
            ):
                weights, best, sigma = new, new_best, new_sigma
    return scores


def unordered_window(words, a, b, window):
    first, second = ([at for at, word in enumerate(words) if word == each] for each in (a, b))
    count = 0
    while first and second:
        if abs(first[0] - second[0]) < window:
            count, first, second = count + 1, first[1:], second[1:]
        elif first[0] < second[0]:
            first = first[1:]
        else:
            second = second[1:]
    return count


def cluster(stories, days, link, theta, beta=0.0, query_size=50, window_days=math.inf, window_stories=math.inf):
    """Compare each story with every earlier one."""
    queries = [query([story], query_size) for story in stories]
    thresholds = [theta * evidence(weights, story) for weights, story in zip(queries, stories, strict=True)]
    clusters, novelty = [], []
    for row, story in enumerate(stories):
        members = {}
        for earlier in range(row):
            if days[row] - days[earlier] <= window_days and row - earlier <= window_stories:
                members.setdefault(clusters[earlier], []).append(earlier)
        margins = {}
        for name, rows in members.items():
            values = [evidence(queries[each], story) for each in rows]
            leads = [
                value - thresholds[each] - beta * (days[row] - days[each])
                for value, each in zip(values, rows, strict=True)
            ]
            if link == "centroid":
                total = Counter()
                for each in rows:
                    scale = 2**32 / (sum(queries[each].values()) or 1)
                    total.update({word: math.ceil(weight * scale) for word, weight in queries[each].items()})
                merged = dict(sorted(total.items(), key=lambda item: (-item[1], story.order[item[0]]))[:query_size])
                if value := evidence(merged, story):
                    margins[name] = (
                        value - mean(thresholds[each] for each in rows) - beta * (days[row] - days[rows[-1]])
                    )
            elif any(values):
                matched = [lead for lead, value in zip(leads, values, strict=True) if value]
                margins[name] = {"single-link": max(matched), "average-link": mean(leads), "complete-link": min(leads)}[
                    link
                ]
        best = min(margins, key=lambda name: (-round(margins[name], 12), name), default=None)
        joins = best is not None and margins[best] > 0
        clusters.append(best if joins else max(clusters, default=-1) + 1)
        novelty.append(1.0 if best is None else min(1.0, -margins[best]))
    return clusters, novelty
