"""The news page of `track`: each topic's definition, matches and near misses."""

from functools import cache
from typing import Any

import numpy as np

from tdtlab.arrays import Bools, Ints
from tdtlab.messages import counted
from tdtlab.news.archive import Archive, Card
from tdtlab.news.coverage import outlets_of, volume_of
from tdtlab.news.page import Listing, news_page, outlet_view
from tdtlab.news.tracking.definitions import Definition
from tdtlab.news.tracking.findings import Findings, best_of_each_topic, by_topic
from tdtlab.news.tracking.seeds import Seed
from tdtlab.news.tracking.selection import Selection
from tdtlab.news.tracking.summaries import Reason, match_title
from tdtlab.plugins.keywords import score_limit

_STRICTNESSES = (0, 1, 2, 3)
_EXPLAINED = 1500
"""How many of the best matches are explained, if the run did not explain them all."""
_SEEDS = 50
_TRIALS_FOR_A_STORY = 8
"""A page with room for so many stories has room for this many times as many matches."""


def topics_page(
    archive: Archive,
    findings: Findings,
    fresh: Bools | None,
    fresh_words: str,
    strictness: float,
    reason: Reason | None = None,
    only: int | None = None,
) -> str:
    """The page has all the topics, or `only` the one with a number."""
    topics = range(len(findings.topics)) if only is None else [only]
    all_matches, all_misses = (
        each[np.isin(each["topic"], topics)] for each in (findings.matches, findings.near_misses)
    )
    matches, near_misses = (by_topic(each, len(findings.topics)) for each in (all_matches, all_misses))
    tracker = findings.tracker
    levels = sorted({*_STRICTNESSES, strictness}) if tracker else [0]
    best = best_of_each_topic(all_matches, max(1, _EXPLAINED // len(topics))) if reason else all_matches[:0]
    to_explain = set(best[["row", "topic"]].tolist())

    @cache
    def explanation(number: int, topic: int) -> str:
        return findings.explanation(number, topic) or (
            reason(number, topic) if reason and (number, topic) in to_explain else ""
        )

    def trial_views(trials: np.ndarray, listing: Listing, reached: Ints) -> list[list[Any]]:
        """Each story's position, its score, the last of the levels that keeps it, and its explanation."""
        return [
            [listing.positions[number], float(f"{score:.4g}"), level, explanation(number, topic)]
            for (number, topic, score, _), level in zip(trials.tolist(), reached.tolist(), strict=True)
        ]

    def topic_view(topic: int, listing: Listing, since: int) -> dict[str, Any]:
        definition, own, missed = findings.topics[topic], matches[topic], near_misses[topic]
        kept = np.array(
            [Selection(tracker, False, level).spares(own["score"], bool(definition.keywords)) for level in levels]
        )
        listed, missed = own["row"] >= since, missed[missed["row"] >= since]
        return {
            **_definition_view(definition, listing),
            **outlet_view(outlets_of(archive, own["row"], {})),
            "key": topic,
            "first": listing.story(archive.card(int(own["row"][0]))) if len(own) else None,
            "sizes": kept.sum(axis=1),
            "earlier": [volume_of(archive, own["row"][each & ~listed]) for each in kept],
            "matches": trial_views(own[listed], listing, kept.sum(axis=0)[listed] - 1),
            "nearMisses": trial_views(missed, listing, np.zeros(len(missed), int)),
        }

    def contents(listing: Listing) -> dict[str, Any]:
        latest = all_matches["row"][-_TRIALS_FOR_A_STORY * listing.most :]
        cut = len(latest) < len(all_matches)
        since = max([*listing.numbers[:1].tolist(), *latest[:cut].tolist()], default=0)
        listed = int((all_matches["row"] >= since).sum())
        return {
            "topics": [topic_view(topic, listing, since) for topic in topics],
            "levels": levels,
            "thresholds": [tracker.strict_threshold(level) for level in levels] if tracker else None,
            "sureAbove": score_limit(tracker) if tracker else None,
            "strictness": strictness,
            "notes": [f"Only the latest {counted(listed, 'match is', 'matches are')} listed."] * cut,
        }

    wanted = np.union1d(all_matches["row"], all_misses["row"])
    counts = match_title(len(all_matches), len(topics), archive.size)
    return news_page(archive, wanted, fresh, fresh_words, contents, script="topics.js", counts=counts)


def _definition_view(definition: Definition, listing: Listing) -> dict[str, Any]:
    examples = [seed for seed in definition.seeds if not seed.keywords]
    cards = {seed.id: _card_of(seed, listing.archive) for seed in examples[-_SEEDS:]}
    return {
        "name": definition.name,
        "retired": definition.retired,
        "replaced": definition.replaced,
        "keywords": definition.keywords,
        "examples": [listing.story(card) for card in cards.values() if card],
        "moreExamples": len(examples) - len(cards),
        "awaited": [id for id, card in cards.items() if not card],
        "rejected": len(definition.rejected),
    }


def _card_of(seed: Seed, archive: Archive) -> Card | None:
    if seed.has_text:
        return Card.of(seed.story, "")
    number = archive.number_of(seed.id) if seed.was_awaited else seed.number
    return None if number is None or number >= archive.size else archive.card(number)
