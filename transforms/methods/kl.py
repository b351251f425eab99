"""KLSum (Haghighi and Vanderwende 2009): the summary whose words are spread like the document's."""

import dataclasses

import numpy as np

from transforms.arrays import Floats, Ids, Offsets, group_sums
from transforms.batch import Batch
from transforms.compiled import kernel
from transforms.matrix import Matrix, count_matrix, term_shares
from transforms.methods.candidates import among_candidates, candidates_option
from transforms.methods.content import ContentMethod
from transforms.methods.picking import beats, pick
from transforms.options import option, share


@dataclasses.dataclass(frozen=True, kw_only=True)
class Kl(ContentMethod):
    """Each pick leaves KL(document ‖ summary) lowest. A sentence with no terms is never picked."""

    smoothing: float = option(0.5, share, "What is added to each term's count in the summary.")
    candidates: int = candidates_option(500)

    def score(self, batch: Batch) -> Floats:
        return among_candidates(batch, self.candidates, self._score)

    def _score(self, batch: Batch) -> Floats:
        counts, scores = count_matrix(batch, self.content(batch)), np.zeros(batch.documents[-1])
        shares, said = term_shares(batch, counts), np.zeros_like(counts.spread)
        lengths = group_sums(counts.values, counts.rows)
        padding = self.smoothing * group_sums(shares > 0, batch.terms.documents)
        most = int(group_sums(lengths, batch.documents).max(initial=0))
        logs = np.log(np.arange(most + 1) + self.smoothing)
        _pick_all(counts, batch.documents, shares, lengths, padding, logs, said, scores)
        return scores


@kernel
def _pick_all(
    counts: Matrix,
    documents: Offsets,
    shares: Floats,
    lengths: Floats,
    padding: Floats,
    logs: Floats,
    said: Ids,
    scores: Floats,
) -> None:
    """Up to a constant, the divergence is log(size) - Σ shares × logs[said], over the terms.

    `said` counts each term in the summary so far, whose size starts at its document's `padding`.
    """
    terms, values, rows, _ = counts
    for document in range(len(documents) - 1):
        first, last, size = documents[document], documents[document + 1], padding[document]
        for turn in range(last - first):
            best, best_gain = -1, -np.inf
            for sentence in range(first, last):
                if scores[sentence] or not lengths[sentence]:
                    continue
                gain = -np.log(size + lengths[sentence])
                for entry in range(np.uint64(rows[sentence]), np.uint64(rows[sentence + 1])):
                    before = said[terms[entry]]
                    after = before + np.uint32(values[entry])
                    gain += shares[terms[entry]] * (logs[after] - logs[before])
                if beats(gain, best_gain):
                    best, best_gain = sentence, gain
            if best < 0:
                break
            pick(scores[first:last], best - first, turn)
            size += lengths[best]
            for entry in range(rows[best], rows[best + 1]):
                said[terms[entry]] += np.uint32(values[entry])
