"""Running the three networks in turn. Fitting takes its features from here too."""

from functools import cached_property

import numpy as np

from transforms.arrays import Singles
from transforms.batch import Batch
from transforms.salience.evidence import gather
from transforms.salience.network import predict, room_for
from transforms.salience.sentence_features import SUMS, add_up, describe_sentences
from transforms.salience.term_features import describe_pairs, describe_stems


class Prediction:
    """Each stage is computed when it is first asked for, and feeds the next.

    Features are [feature, item], with spare columns at the end.
    """

    def __init__(self, batch: Batch) -> None:
        self.model, self.evidence = batch.model, gather(batch)
        self.sums = np.zeros((len(batch.sentences.starts), SUMS), np.float32)
        self.means = np.zeros((len(batch.languages), SUMS), np.float32)
        add_up(self.evidence, self.sums, self.means)

    def sentence_features(self) -> Singles:
        features = room_for(self.model.sentence_network, len(self.sums))
        describe_sentences(self.evidence, self.sums, self.means, features)
        return features

    @cached_property
    def sentence_ratings(self) -> Singles:
        return predict(self.model.sentence_network, self.sentence_features())

    def stem_features(self) -> Singles:
        features = room_for(self.model.stem_network, len(self.evidence.stem_traits))
        describe_stems(self.evidence, self.means, self.sentence_ratings, features)
        return features

    @cached_property
    def stem_odds(self) -> Singles:
        """The log of the odds that a summary holds each stem."""
        return predict(self.model.stem_network, self.stem_features())

    def pair_features(self) -> Singles:
        features = room_for(self.model.pair_network, len(self.evidence.pair_traits))
        describe_pairs(self.evidence, self.sentence_ratings, self.stem_odds, features)
        return features

    @cached_property
    def pair_odds(self) -> Singles:
        return predict(self.model.pair_network, self.pair_features())
