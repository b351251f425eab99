"""Running the three networks in turn. Fitting takes its features from here too."""

from transforms.arrays import Singles
from transforms.batch import Batch
from transforms.budget import Budget
from transforms.salience.evidence import Evidence
from transforms.salience.network import predict, room_for
from transforms.salience.sentence_features import describe_sentences
from transforms.salience.shortlist import make_shortlist
from transforms.salience.term_features import describe_pairs, describe_stems
from transforms.salience.wording import wording_of


def sentence_features(batch: Batch, evidence: Evidence) -> Singles:
    """As all features, [feature, item] with spare columns at the end."""
    features = room_for(batch.model.sentence_network, len(evidence.sums))
    describe_sentences(batch.sentences, batch.stems.sentences, evidence, features)
    return features


class Prediction:
    """Rates every sentence and lists the best. Their stems and pairs are rated on demand."""

    def __init__(self, batch: Batch, evidence: Evidence, budget: Budget) -> None:
        self.batch, self.evidence, model = batch, evidence, batch.model
        ratings = predict(model.sentence_network, sentence_features(batch, evidence)).astype(float)
        self.listed = make_shortlist(batch, evidence, ratings, budget)
        self.wording = wording_of(batch, self.listed, ratings)

    def stem_features(self) -> Singles:
        batch = self.batch
        features = room_for(batch.model.stem_network, len(self.wording.origins))
        describe_stems(self.wording, batch.stems, batch.documents, self.evidence, features)
        return features

    def stem_odds(self) -> Singles:
        """The log of the odds that a summary holds each stem."""
        return predict(self.batch.model.stem_network, self.stem_features())

    def pair_features(self, stem_odds: Singles) -> Singles:
        model = self.batch.model
        features = room_for(model.pair_network, len(self.wording.pair_traits))
        describe_pairs(self.wording, self.evidence.traits, stem_odds, features)
        return features

    def pair_odds(self, stem_odds: Singles) -> Singles:
        return predict(self.batch.model.pair_network, self.pair_features(stem_odds))
