"""Running the three networks in turn. Fitting takes its features from here too."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from transforms.arrays import Offsets, Singles
from transforms.batch import Batch
from transforms.salience.evidence import gather
from transforms.salience.network import PADDING, Network, workspace
from transforms.salience.sentence_features import SUMS, add_up, rate_sentences
from transforms.salience.term_features import rate_pairs, rate_stems


class Stage(NamedTuple):
    features: Singles  # [feature, item]; whole only with `keep_features`
    values: Singles  # [item]


class Prediction:
    """Each stage is computed when it is first asked for, and feeds the next."""

    def __init__(self, batch: Batch, *, keep_features: bool = False) -> None:
        self.model, self.keep_features = batch.model, keep_features
        self.evidence = gather(batch)
        self.sums = np.zeros((len(batch.sentences.starts), SUMS), np.float32)
        self.means = np.zeros((len(batch.languages), SUMS), np.float32)
        add_up(self.evidence, self.sums, self.means)

    @cached_property
    def sentences(self) -> Stage:
        network = self.model.sentence_network
        stage = self._stage(network, np.array([0, len(self.sums)]))
        rate_sentences(self.evidence, self.sums, self.means, network, workspace(network), *stage)
        return stage

    @cached_property
    def stems(self) -> Stage:
        network, ratings = self.model.stem_network, self.sentences.values
        stage = self._stage(network, self.evidence.stems.documents)
        rate_stems(self.evidence, self.means, ratings, network, workspace(network), *stage)
        return stage

    @cached_property
    def pairs(self) -> Stage:
        network, ratings = self.model.pair_network, self.sentences.values
        stage = self._stage(network, self.evidence.pairs.documents)
        rate_pairs(self.evidence, ratings, self.stems.values, network, workspace(network), *stage)
        return stage

    def _stage(self, network: Network, groups: Offsets) -> Stage:
        columns = groups[-1] if self.keep_features else np.diff(groups).max(initial=0)
        features = np.zeros((network.first.shape[1] - 1, columns + PADDING), np.float32)
        return Stage(features, np.empty(groups[-1], np.float32))
