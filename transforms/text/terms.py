"""Turning sentences into terms: words in lower case, numbered within their document."""

import string
from typing import NamedTuple

import numpy as np

from transforms.arrays import Bools, Bytes, Hashes, Ids, Ints, Offsets, largest, span
from transforms.compiled import helper, kernel
from transforms.text.characters import MARK, UNSPACED, WORD, decode, kind_of, lowercase
from transforms.text.hashing import (
    EMPTY_HASH,
    add,
    combine,
    next_slot,
    scramble,
    slot_of,
    slots_for,
)
from transforms.text.sentences import Sentences

STEM_LETTERS, WHOLE = 6, 1 << 40

# What each ASCII byte adds to a hash: 0 if it is no part of a word.
_ASCII = np.zeros(256, np.uint64)
with np.errstate(over="ignore"):
    for _character in string.ascii_letters + string.digits + "_":
        _ASCII[ord(_character)] = scramble(ord(_character.lower()))
_ONE = np.uint64(1)


class Terms(NamedTuple):
    """A token is one occurrence of a term. No term is shared between documents.

    A token is a run of letters, digits and their marks, as in scikit-learn. In a script without
    spaces it is a letter together with the next one, so there is still one for each letter.
    """

    tokens: Ids  # [token] its term
    starts: Ints  # [token] where it starts in the text
    sentences: Offsets  # groups the tokens
    hashes: Hashes  # [term]
    firsts: Ids  # [term] its first token
    documents: Offsets  # groups the terms, which are in the order of their first tokens


def vectorize(sentences: Sentences, *, stemmed: bool = False) -> Terms:
    """A stem is a word's first letters or, in a script without spaces, one letter."""
    room = len(sentences.text) // 2 + len(sentences.starts) + 1
    token_hashes, starts = np.empty(room, np.uint64), np.empty(room, np.int64)
    sentence_tokens = np.zeros(len(sentences.starts) + 1, np.int64)
    _tokenize(sentences, STEM_LETTERS if stemmed else WHOLE, token_hashes, starts, sentence_tokens)
    count = sentence_tokens[-1]
    return _number_terms(token_hashes[:count], starts[:count], sentence_tokens, sentences.documents)


def pair_up(terms: Terms, documents: Offsets) -> Terms:
    """Each token together with the next one. A sentence's last token is paired with nothing."""
    hashes = np.empty(len(terms.tokens), np.uint64)
    _pair_up(terms, hashes)
    return _number_terms(hashes, terms.starts, terms.sentences, documents)


def excerpt(terms: Terms, sentences: Ints, documents: Offsets) -> tuple[Terms, Ids]:
    """The terms of some sentences, which `documents` groups, and each one's number in `terms`."""
    room, most = len(terms.tokens), len(terms.hashes) + 1
    tokens, starts = np.empty(room, np.uint32), np.empty(room, np.int64)
    hashes, firsts = np.empty(most, np.uint64), np.empty(most, np.uint32)
    offsets, groups = np.zeros(len(sentences) + 1, np.int64), np.zeros(len(documents), np.int64)
    part, origins = Terms(tokens, starts, offsets, hashes, firsts, groups), np.empty_like(firsts)
    size, count = _excerpt(terms, sentences, documents, np.zeros(most, np.uint32), part, origins)
    part = Terms(tokens[:size], starts[:size], offsets, hashes[:count], firsts[:count], groups)
    return part, origins[:count]


def found_in(terms: Terms, others: Terms) -> Bools:
    """Which of each document's terms are among the same document's `others`."""
    found = np.zeros(len(terms.hashes), np.bool_)
    if len(others.hashes):
        slots = np.zeros(slots_for(max(512, largest(others.documents))), np.uint32)
        _find_in(terms, others, slots, found)
    return found


def _number_terms(items: Hashes, starts: Ints, sentences: Offsets, documents: Offsets) -> Terms:
    groups = sentences[documents]
    numbers, firsts = np.empty(len(items), np.uint32), np.empty(len(items) + 1, np.uint32)
    hashes, offsets = np.empty(len(items) + 1, np.uint64), np.zeros(len(groups), np.int64)
    slots = np.zeros(slots_for(max(2048, largest(groups))), np.uint32)
    count = _number(items, groups, slots, numbers, hashes, firsts, offsets)
    return Terms(numbers, starts, sentences, hashes[:count], firsts[:count], offsets)


@kernel
def _number(
    items: Hashes,
    groups: Offsets,
    slots: Ids,
    numbers: Ids,
    hashes: Hashes,
    firsts: Ids,
    offsets: Offsets,
) -> int:
    # A slot holds a number plus one. Those of earlier groups count as free, so none is cleared.
    count = 0
    for group in range(len(groups) - 1):
        earlier = count
        for item in span(groups, group):
            hashed = items[item]
            # Written ahead, so that whether a hash is new takes no branch to mispredict.
            hashes[np.uint64(count)], firsts[np.uint64(count)] = hashed, item
            slot = slot_of(hashed, len(slots))
            while True:
                held = np.int64(slots[slot])
                found = np.uint64(count + (held > earlier) * (held - 1 - count))
                if hashes[found] == hashed:
                    break
                slot = next_slot(slot, len(slots))
            slots[slot], numbers[item] = found + np.uint64(1), found
            count += int(held <= earlier)
        offsets[group + 1] = count
    return count


@kernel
def _excerpt(
    terms: Terms, sentences: Ints, documents: Offsets, numbers: Ids, part: Terms, origins: Ids
) -> tuple[int, int]:
    """`numbers` is each term's new number plus one. Returns the counts of tokens and terms."""
    size = count = np.uint64(0)
    for document in range(len(documents) - 1):
        for entry in range(documents[document], documents[document + 1]):
            for token in span(terms.sentences, sentences[entry]):
                term = terms.tokens[token]
                origins[count], part.firsts[count] = term, size
                part.hashes[count], is_new = terms.hashes[term], np.uint64(numbers[term] == 0)
                count += is_new
                numbers[term] += is_new * count
                part.tokens[size], part.starts[size] = numbers[term] - 1, terms.starts[token]
                size += _ONE
            part.sentences[entry + 1] = size
        part.documents[document + 1] = count
    return int(size), int(count)


@kernel
def _find_in(terms: Terms, others: Terms, slots: Ids, found: Bools) -> None:
    for document in range(len(terms.documents) - 1):
        earlier = others.documents[document]
        for other in range(earlier, others.documents[document + 1]):
            slot = slot_of(others.hashes[other], len(slots))
            while slots[slot] > earlier:
                slot = next_slot(slot, len(slots))
            slots[slot] = other + 1
        for term in range(terms.documents[document], terms.documents[document + 1]):
            slot = slot_of(terms.hashes[term], len(slots))
            while slots[slot] > earlier and others.hashes[slots[slot] - 1] != terms.hashes[term]:
                slot = next_slot(slot, len(slots))
            found[term] = slots[slot] > earlier


@kernel
def _pair_up(terms: Terms, pairs: Hashes) -> None:
    for sentence in range(len(terms.sentences) - 1):
        following = _ONE
        for token in range(terms.sentences[sentence + 1] - 1, terms.sentences[sentence] - 1, -1):
            hashed = terms.hashes[terms.tokens[np.uint64(token)]]
            pairs[np.uint64(token)], following = combine(hashed, following), hashed


@kernel
def _tokenize(
    sentences: Sentences, letters: int, hashes: Hashes, starts: Ints, offsets: Offsets
) -> None:
    """Hash each token's first `letters`. Words end unpredictably, so that takes no branch."""
    text, count = sentences.text, np.uint64(0)
    for sentence in range(len(sentences.starts)):
        at, end = sentences.starts[sentence], sentences.ends[sentence]
        hashed, start, length = EMPTY_HASH, at, 0
        while at < end:
            byte, after = text[np.uint64(at)], at + 1
            part = _ASCII[byte]
            if byte > 127:
                code, after = decode(text, at)
                kind = kind_of(code)
                if kind & UNSPACED and kind & WORD:
                    hashes[count], starts[count] = hashed, start
                    count, length = count + np.uint64(length > 0), 0
                    after, count = _tokenize_unspaced(text, at, end, letters, hashes, starts, count)
                elif kind & WORD or (kind & MARK and length):
                    part = scramble(lowercase(code))
            hashes[count], starts[count] = hashed, start
            count += np.uint64((length > 0) & (part == 0))
            in_word = 0 - (part != 0)
            hashed = (add(hashed, part) if length < letters else hashed) & np.uint64(in_word)
            start = after + ((start - after) & in_word)
            at, length = after, (length + 1) & in_word
        hashes[count], starts[count] = hashed, start
        count += np.uint64(length > 0)
        offsets[sentence + 1] = count


@helper
def _tokenize_unspaced(
    text: Bytes, at: int, end: int, letters: int, hashes: Hashes, starts: Ints, count: np.uint64
) -> tuple[int, np.uint64]:
    """Take a run of letters that have no spaces. Returns its end and the new count of tokens."""
    joins = False
    while at < end:
        code, after = decode(text, at)
        kind, part = kind_of(code), scramble(code)
        if kind & MARK:
            hashes[count - _ONE] = add(hashes[count - _ONE], part)
        elif kind & UNSPACED and kind & WORD:
            if joins:
                hashes[count - _ONE] = add(hashes[count - _ONE], part)
            hashes[count], starts[count] = part, at
            count, joins = count + _ONE, letters == WHOLE
        else:
            break
        at = after
    return at, count
