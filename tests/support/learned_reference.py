"""`evidence` and `storylines` again, slowly and plainly. They share only the file of weights with the package."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from math import exp, log, log1p, sqrt
from statistics import mean

from tdtlab.models.learned_weights import SHIPPED

from reference import dot, unit

WEIGHTS = json.loads(SHIPPED.read_text(encoding="utf-8"))


def output(name, inputs):
    network = WEIGHTS["networks"][name]
    total = network["output_bias"]
    for k, (bias, weight) in enumerate(zip(network["biases"], network["output_weights"], strict=True)):
        total += weight * max(0, bias + sum(inputs[each] * row[k] for each, row in network["weights"].items()))
    return total


def add(total, vector, weight=1):
    for key, value in vector.items():
        total[key] = total.get(key, 0) + weight * value


def summed(vectors):
    total = {}
    for vector in vectors:
        add(total, vector)
    return total


def squares(vector):
    return dot(vector, vector)


def length(vector):
    return sqrt(squares(vector) + 1e-9)


def dense(embedding, total):
    return max(0, dot(embedding, total) / length(total)) ** 2


def log_ratio(above, below, smoothing):
    return log((above + smoothing) / (below + smoothing))


@dataclass
class Story:
    number: int
    day: float | None
    vector: dict
    lead: dict
    names: dict
    prominence: dict
    idf: dict
    ordinariness: float
    neighbours: list
    """Pairs of a cosine and a number, nearest first."""
    embedding: dict = field(default_factory=dict)


def read(texts, days=None, encoder=None, *, idf_power=0.8, burstiness=0.2, lead_weight=0.5, phrases=True):
    df, cf, index, recent, recent_weight, stories = Counter(), Counter(), defaultdict(dict), {}, 0, []
    for number, text in enumerate(texts):
        counts, written = Counter(text.lower().split()), set(text.split())
        df.update(counts.keys())
        cf.update(counts)
        vector, prominence = {}, {}
        for rank, (word, count) in enumerate(counts.items()):
            is_name, tf = word not in written, 1 + log(count)
            rarity = log((number + 1.5) / df[word]) ** idf_power * ((cf[word] + 1) / (df[word] + 1)) ** burstiness
            vector[word] = tf * rarity * (1 + is_name) * (1 + lead_weight / (1 + rank / 20))
            prominence[word] = tf * (1 + 0.3 * is_name) * (1 + 3 / (1 + (rank / 8) ** 2))
        for run in like_runs(list(vector), df) if phrases else ():
            vector |= {word: vector[word] * min(1, 2 / len(run)) for word in run}
        vector, cosines, weight = unit(vector), {}, 2 ** (number / 300)
        for word, value in vector.items():
            add(cosines, index[word], value)
        story = Story(
            number,
            days and days[number],
            vector,
            lead=unit(dict(list(vector.items())[:20])),
            names={word: value for word, value in vector.items() if word not in written},
            prominence={word: sqrt(value / max(prominence.values())) for word, value in prominence.items()},
            idf={word: log((number + 2) / df[word]) for word in vector},
            ordinariness=dot(vector, recent) / (recent_weight + 5 * weight),
            neighbours=sorted(((cosine, earlier) for earlier, cosine in cosines.items()), reverse=True),
        )
        stories.append(story)
        add(recent, vector, weight)
        recent_weight += weight
        for word in sorted(vector, key=vector.get, reverse=True)[:40]:
            index[word][number] = vector[word]
    if encoder:
        total = {}
        for count, story in enumerate((story for story in stories if story.vector), 1):
            embedding = dict(enumerate(encoder.embed([texts[story.number]])[0].tolist()))
            add(total, embedding)
            add(embedding, total, -1 / (count + 20))
            story.embedding = unit(embedding)
    return stories


def like_runs(words, df):
    runs = []
    for word in words:
        if runs and df[runs[-1][0]] >= 8 and abs(df[word] - df[runs[-1][0]]) <= 0.2 * df[runs[-1][0]]:
            runs[-1].append(word)
        else:
            runs.append([word])
    return runs


def nearest(story, count, oldest):
    """Its neighbours, and their cosines padded with zeros."""
    found = [(cosine, number) for cosine, number in story.neighbours if number >= oldest][:count]
    return found, [cosine for cosine, _ in found] + [0] * (count - len(found))


class Tracker:
    def __init__(self, seeds, others, encoder_share=0):
        self.seeds, self.share, count = seeds, encoder_share, len(seeds)
        self.seed_sum, self.learned = (summed(seed.vector for seed in seeds) for _ in range(2))
        self.seed_embedding, self.learned_embedding = (summed(seed.embedding for seed in seeds) for _ in range(2))
        self.centroid = unit(self.seed_sum)
        key = summed({word: seed.prominence[word] * sqrt(1 + seed.idf[word]) for word in seed.vector} for seed in seeds)
        self.key = {word: value**6 / sum(each**6 for each in key.values()) for word, value in key.items()}
        headlines = Counter(word for seed in seeds for word in list(seed.vector)[:10])
        subject = {word: (held / count) ** 6 for word, held in headlines.items()}
        self.subject = {word: value / (sum(subject.values()) + 0.1) for word, value in subject.items()}
        self.seed_key = mean(dot(seed.prominence, self.key) for seed in seeds) + 1e-6
        self.seed_key_lead = mean(map(self.key_in_lead, seeds)) + 1e-6
        self.cohesion = max(0, squares(self.seed_sum) - count) / (count * (count - 1)) if count > 1 else 0
        self.beliefs, self.match = {seed.number: 1 for seed in seeds}, seeds[-1]
        self.others, self.believed = Counter(), Counter()
        self.recent, self.recent_weight = {}, 0
        self.best = self.fast_rate = self.slow_rate = self.seen = 0
        for story in others[-200:]:
            self.remember(story, 0)

    def key_in_lead(self, story):
        return sum(self.key.get(word, 0) for word in story.lead)

    def root_cosines(self, story):
        return [
            sqrt((1 - self.share) * dot(story.vector, terms) / length(terms) + self.share * dense(story.embedding, own))
            for terms, own in ((self.seed_sum, self.seed_embedding), (self.learned, self.learned_embedding))
        ]

    def remember(self, story, belief):
        to_seeds, to_learned = self.root_cosines(story)
        values = {"seeds": to_seeds, "seeds²": to_seeds**2, "learned": to_learned, "learned²": to_learned**2}
        for name, value in (values | {"key": dot(story.prominence, self.key), "weight": 1}).items():
            self.others[name] += (1 - belief) * (value - self.others[name] / 300)

    def surprise(self, value, name):
        usual, square = (self.others[each] / (self.others["weight"] + 2) for each in (name, name + "²"))
        return sqrt(max(0, 2 + (value - usual) / sqrt(max(0, square - usual**2) + 0.002)))

    def evidence(self, story):
        to_seeds, to_learned = self.root_cosines(story)
        count, last, dated = len(self.seeds), self.seeds[-1], story.day is not None
        key, key_lead = dot(story.prominence, self.key), self.key_in_lead(story)
        key_rate, believed = self.others["key"] / (self.others["weight"] + 2), self.believed["weight"] + 1
        name_length, learned_length = sqrt(squares(story.names) + 0.01), length(self.learned)
        found, cosines = nearest(story, 10, story.number - 4000)
        voters = [(cosine, self.beliefs.get(number, 0)) for cosine, number in found]
        near_believed = max((cosine * belief for cosine, belief in voters), default=0)
        near_other = max((cosine * (1 - belief) for cosine, belief in voters), default=0)
        subject = sum(self.subject.get(word, 0) for word in list(story.vector)[:10])
        known = {word: min(1, self.learned.get(word, 0) / value) for word, value in story.vector.items()}

        def on_known(vector):
            return sum(value**2 * known[word] for word, value in vector.items())

        return {
            "seeds": to_seeds,
            "seeds_lead": sqrt(dot(story.lead, self.centroid)),
            "seeds_names": sqrt(dot(story.names, self.centroid) / name_length),
            "seeds_surprise": self.surprise(to_seeds, "seeds"),
            "seeds_to_best": (to_seeds + 0.05) / (max(self.best, to_seeds) + 0.05),
            "seeds_to_believed": (to_seeds + 0.05) / ((self.believed["seeds"] + 0.4) / believed + 0.05),
            "key": sqrt(key),
            "key_lead": sqrt(key_lead),
            "key_to_seeds": min(key / self.seed_key, 1.2),
            "key_lead_to_seeds": min(key_lead / self.seed_key_lead, 1.2),
            "key_surprise": log_ratio(key, key_rate, 0.02),
            "learned": to_learned,
            "learned_lead": sqrt(dot(story.lead, self.learned) / learned_length),
            "learned_names": sqrt(dot(story.names, self.learned) / learned_length / name_length),
            "learned_surprise": self.surprise(to_learned, "learned"),
            "learned_to_believed": (to_learned + 0.05) / ((self.believed["learned"] + 0.4) / believed + 0.05),
            "learned_contrast": log_ratio(
                dot(story.vector, self.learned) / (believed - 1 + count), story.ordinariness, 0.005
            ),
            "recent": sqrt(dot(story.vector, self.recent) / (self.recent_weight + 0.5)),
            "known": sqrt(on_known(story.vector)),
            "new_names": (squares(story.names) - on_known(story.names)) / (squares(story.names) + 0.05),
            "known_lead": sqrt(on_known(story.lead)),
            "peak": max((value * self.learned.get(word, 0) for word, value in story.vector.items()), default=0)
            / (dot(story.vector, self.learned) + 1e-9),
            "vote": sqrt(
                sum(cosine**2 * belief for cosine, belief in voters) / (sum(each**2 for each in cosines) + 1e-4)
            ),
            "nearest_believed": sqrt(near_believed),
            "nearest_other": sqrt(near_other),
            "nearest_margin": log_ratio(near_believed, near_other, 0.03),
            "nearest": sqrt(cosines[0]),
            "furthest": sqrt(cosines[-1]),
            "ordinariness": sqrt(story.ordinariness),
            "length": log1p(len(story.vector)),
            "stories_since_match": log(min(story.number - self.match.number, 1500)),
            "days_since_match": log1p(story.day - self.match.day) if dated else 0,
            "dated": int(dated),
            "fast_rate": sqrt(self.fast_rate),
            "slow_rate": log(self.slow_rate + 0.002),
            "believed": log(min(believed, 100)),
            "believed_seeds": self.believed["seeds"] / believed,
            "few_seeds": 1 / count,
            "cohesion": sqrt(self.cohesion),
            "seed_gap": log1p((last.day - self.seeds[0].day) / max(1, count - 1)) if dated else 0,
            "seed_key": self.seed_key,
            "key_focus": length(self.key),
            "key_rate": sqrt(key_rate),
            "subject": subject,
            "subject_focus": length(self.subject),
            "whole_subject": subject**2 * length(self.subject),
            "stream_youth": 2 / sqrt(4 + story.number),
            "seed_youth": 2 / sqrt(4 + mean(seed.number + 1 for seed in self.seeds)),
        }

    def score(self, story):
        """The belief in the next story, and its evidence, or None if it is too far to be weighed."""
        inputs = self.evidence(story)
        to_seeds, to_learned = inputs["seeds"], inputs["learned"]
        weighed = max(to_learned, inputs["nearest_believed"]) ** 2 > 0.01
        belief = self.beliefs[story.number] = 1 / (1 + exp(-output("tracker", inputs))) if weighed else 0
        self.remember(story, belief)
        self.seen, self.best = self.seen + 1, max(self.best, to_seeds)
        self.fast_rate += (belief - self.fast_rate) / 10
        self.slow_rate += (belief - self.slow_rate) / min(300, self.seen + 20)
        if belief > 0.5:
            self.match = story
        if belief > 0.3:
            weight = min(1, (belief - 0.3) / 0.6)
            add(self.believed, {"weight": 1, "seeds": to_seeds, "learned": to_learned}, weight)
            add(self.learned, story.vector, weight)
            add(self.learned_embedding, story.embedding, weight)
            self.recent = {word: value * 0.8**weight for word, value in self.recent.items()}
            self.recent_weight = self.recent_weight * 0.8**weight + weight
            add(self.recent, story.vector, weight)
        return belief, inputs if weighed else None


def in_window(story, earlier, window_days, window_stories):
    recent = earlier[-window_stories:]
    return recent if window_days is None else [each for each in recent if story.day - each.day <= window_days]


def likeness(story, members, encoder_share):
    """The cosine, the number of shared terms, and the evidence that comes from the event's first stories."""
    first = []
    for member in members[:100]:
        if sum(len(each.vector) for each in first) < 5000:
            first.append(member)
    total, leads, count = summed(each.vector for each in first), summed(each.lead for each in first), len(first)
    shared = [word for word in story.vector if word in total]
    numbers = {word: value for word, value in story.vector.items() if word[0].isdigit()}
    cosine = (1 - encoder_share) * dot(story.vector, total) / length(total)
    cosine += encoder_share * dense(story.embedding, summed(each.embedding for each in first))
    mean_cosine = cosine * length(total) / count
    cohesion = max(0, squares(total) - count) / (count * (count - 1)) if count > 1 else 0

    def new(vector):
        return sum(value**2 for word, value in vector.items() if word not in total)

    runs = [dict(run) for is_shared, run in groupby(story.vector.items(), lambda item: item[0] in total) if is_shared]
    run = max(runs, key=lambda each: dot(each, total), default={})
    inputs = {
        "cosine": sqrt(cosine),
        "mean_cosine": sqrt(mean_cosine),
        "leads": sqrt(dot(story.lead, leads) / length(leads)),
        "lead": sqrt(dot(story.lead, total) / length(total)),
        "names": sqrt(dot(story.names, total) / length(total) / sqrt(squares(story.names) + 0.01)),
        "coverage": sqrt(sum(total[word] ** 2 for word in shared) / squares(total)),
        "peak": max((story.vector[word] * total[word] for word in shared), default=0)
        / (dot(story.vector, total) + 1e-9),
        "shared_terms": log1p(len(shared)),
        "scattered": sqrt(max(0, dot(story.vector, total) - dot(run, total)) / length(total)),
        "run_terms": log1p(len(run)),
        "run_place": list(story.vector).index(next(iter(run))) / (len(story.vector) - len(run) + 0.5) if run else 0,
        "new_names": new(story.names) / (squares(story.names) + 0.05),
        "new_numbers": new(numbers) / (squares(numbers) + 0.02),
        "new_lead": new(story.lead),
        "new_terms": new(story.vector),
        "cohesion": sqrt(cohesion),
        "cosine_to_cohesion": log_ratio(mean_cosine, cohesion, 0.02) if len(members) > 1 else 0,
        "cosine_to_ordinary": log_ratio(mean_cosine, story.ordinariness, 0.01),
    }
    return cosine, len(shared), inputs


def events(stories, theta=0.15, encoder_share=0, window_days=None, window_stories=20_000):
    """Each story's event, its novelty, and the evidence on each event that it weighed."""
    labels, novelty, evidence, joined_with = [], [], [], []
    seen = usual_nearest = ages = age_weights = 0
    for story in stories:
        live, today = in_window(story, stories[: story.number], window_days, window_stories), story.day or 0
        found, cosines = nearest(story, 20, story.number - len(live))
        votes, nearest_member = Counter(), {}
        for rank, (cosine, number) in enumerate(found):
            votes[labels[number]] += cosine**2 / (1 + rank / 4)
            nearest_member.setdefault(labels[number], cosine)
        members = {event: [each for each in live if labels[each.number] == event] for event, _ in votes.most_common(4)}
        likes = {event: likeness(story, own, encoder_share) for event, own in members.items()}
        gains, weighed = {}, {}
        for event, (cosine, shared_terms, inputs) in likes.items():
            days, size = [each.day or 0 for each in members[event]], len(members[event])
            rival = max((like[0] for other, like in likes.items() if other != event), default=0)
            usual = sum(joined_with[each.number] for each in members[event]) / (size - 1) if size > 1 else 0
            idle = today - days[-1]
            weighed[event] = inputs | {
                "single": int(size == 1),
                "size": log(min(size, 200)),
                "usual_cosine": sqrt(usual),
                "cosine_to_usual": log_ratio(cosine, usual, 0.02) if size > 1 else 0,
                "vote": votes[event] / votes.total(),
                "nearest_member": sqrt(nearest_member[event]),
                "rival": sqrt(rival),
                "margin": sqrt(cosine) - sqrt(rival),
                "nearest": sqrt(cosines[0]),
                "fifth": sqrt(cosines[4]),
                "furthest": sqrt(cosines[-1]),
                "usual_nearest": sqrt(usual_nearest),
                "dated": int(story.day is not None),
                "idle": log1p(idle),
                "idle_to_gap": log_ratio(idle, 2 * (days[-1] - mean(days)) / (size - 1), 1) if size > 1 else 0,
                "idle_to_usual": log1p(idle) - ages / age_weights if age_weights else 0,
                "length": log1p(len(story.vector)),
                "name_share": squares(story.names),
                "ordinariness": sqrt(story.ordinariness),
            }
            overgrowth = log(max(1, size / 20)) * min(1, max(0, (today - days[0]) / 7 - 1) / 2)
            doubtful = cosine < 0.4 and (shared_terms == 1 or len(story.vector) > 20)
            ceiling = 10 * ((inputs["scattered"] ** 2 if doubtful else cosine) - 0.12)
            gains[event] = min(output("events", weighed[event]) - overgrowth, ceiling)
        best = max(gains, key=gains.get, default=None)
        joins = best is not None and gains[best] > max(-3, 5 * (theta - 0.15))
        labels.append(best if joins else max(labels, default=-1) + 1)
        joined_with.append(likes[best][0] if joins else 0)
        novelty.append(-max([-3, *gains.values()]) - 3 * sqrt(cosines[0]))
        evidence.append(weighed)
        if found:
            cosine, number = found[0]
            seen += 1
            usual_nearest += (cosine - usual_nearest) / min(seen, 200)
            ages = 0.995 * ages + cosine**2 * log1p(today - (stories[number].day or 0))
            age_weights = 0.995 * age_weights + cosine**2
    return labels, novelty, evidence


def storylines(texts, days, encoder, event_of, encoder_share=0, window_days=None, window_stories=20_000):
    """The story that opens an event chooses its storyline, by the formula of `nearest-event`."""
    stories, labels = read(texts, days, encoder, idf_power=1.2, burstiness=0.4, lead_weight=0, phrases=False), []
    for story, event in zip(stories, event_of, strict=True):
        if event_of.index(event) < story.number:
            labels.append(labels[event_of.index(event)])
            continue
        live = in_window(story, stories[: story.number], window_days, window_stories)
        size = (1 + len(story.vector)) / 20
        scores = {None: -0.38 * squares(story.names) / size**0.2}
        for label in sorted({labels[each.number] for each in live}):
            members = [each for each in live if labels[each.number] == label]
            total = summed(each.vector for each in members)
            if dot(story.vector, total) or (encoder and story.vector and total):
                cosine = (dot(story.vector, total) - 0.8 * len(members) * story.ordinariness) / length(total)
                cosine += encoder_share * (dense(story.embedding, summed(each.embedding for each in members)) - cosine)
                idle = (story.day - members[-1].day) / 5 if days else (story.number - members[-1].number) / 100
                strangers = sum(value**2 for word, value in story.names.items() if word not in total)
                scores[label] = cosine * (1 + 1.4 / (1 + idle)) - 0.38 * strangers / size**0.2
                scores[label] += 0.032 * log(len(members)) * min(1, max(0, cosine / 0.1))
        best, rule = max(scores, key=scores.get), WEIGHTS["storylines"]
        joins = best is not None and scores[best] > rule["theta"] * size ** rule["length_power"]
        labels.append(best if joins else max(labels, default=-1) + 1)
    return labels
