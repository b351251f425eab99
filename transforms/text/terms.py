"""Turning sentences into terms: words in lower case, numbered within their document."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Bytes, Hashes, Ids, Ints, Offsets
from transforms.compiled import helper, kernel
from transforms.text.characters import MARK, UNSPACED, WORD, decode, kind_of, lowercase
from transforms.text.hashing import EMPTY_HASH, extend, next_slot, slot_of, slots_for
from transforms.text.sentences import Sentences

# For each ASCII byte its lower case, or 0 if it is no part of a word.
_ASCII = np.zeros(256, np.uint8)
_ASCII[:128] = [ord(c.lower()) if c.isalnum() or c == "_" else 0 for c in map(chr, range(128))]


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


def vectorize(sentences: Sentences) -> Terms:
    room = len(sentences.text) // 2 + len(sentences.starts) + 1
    token_hashes, starts = np.empty(room, np.uint64), np.empty(room, np.int64)
    sentence_tokens = np.zeros(len(sentences.starts) + 1, np.int64)
    _tokenize(sentences, token_hashes, starts, sentence_tokens)
    count = sentence_tokens[-1]
    tokens, hashes, firsts, documents = number(
        token_hashes[:count], sentence_tokens[sentences.documents]
    )
    return Terms(tokens, starts[:count], sentence_tokens, hashes, firsts, documents)


def number(items: Hashes, groups: Offsets) -> tuple[Ids, Hashes, Ids, Offsets]:
    """Number the distinct hashes of each group.

    Returns each item's number, each number's hash and first item, and the numbers' groups.
    """
    numbers, firsts = np.empty(len(items), np.uint32), np.empty(len(items) + 1, np.uint32)
    hashes, offsets = np.empty(len(items) + 1, np.uint64), np.zeros(len(groups), np.int64)
    slots = np.zeros(slots_for(max(2048, np.diff(groups).max(initial=0))), np.uint32)
    _number(items, groups, slots, numbers, hashes, firsts, offsets)
    return numbers, hashes[: offsets[-1]], firsts[: offsets[-1]], offsets


@kernel
def _number(
    items: Hashes,
    groups: Offsets,
    slots: Ids,
    numbers: Ids,
    hashes: Hashes,
    firsts: Ids,
    offsets: Offsets,
) -> None:
    # A slot holds a number plus one. Those of earlier groups count as free, so none is cleared.
    count = 0
    for group in range(len(groups) - 1):
        earlier = count
        for item in range(np.uint64(groups[group]), np.uint64(groups[group + 1])):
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


@kernel
def _tokenize(sentences: Sentences, hashes: Hashes, starts: Ints, offsets: Offsets) -> None:
    text, count = sentences.text, 0
    for sentence in range(len(sentences.starts)):
        at, end = sentences.starts[sentence], sentences.ends[sentence]
        while at < end:
            hashed, after, _ = read_token(text, at, end)
            if hashed != EMPTY_HASH:
                hashes[np.uint64(count)], starts[np.uint64(count)] = hashed, at
                count += 1
            at = after
        offsets[sentence + 1] = count


@helper
def read_token(text: Bytes, at: int, end: int) -> tuple[np.uint64, int, int]:
    """The hash of the token at `at` or EMPTY_HASH, where to read on, and the token's end."""
    hashed = EMPTY_HASH
    while True:
        while _ASCII[text[np.uint64(at)]]:
            hashed = extend(hashed, _ASCII[text[np.uint64(at)]])
            at += 1
        if text[np.uint64(at)] < 0x80:
            return hashed, at + 1, at
        code, after = decode(text, at)
        kind = kind_of(code)
        if not kind & (WORD if hashed == EMPTY_HASH else WORD | MARK):
            return hashed, after, at
        if kind & UNSPACED:
            break
        hashed, at = extend(hashed, lowercase(code)), after
    if hashed != EMPTY_HASH:
        return hashed, at, at
    hashed, second = read_letter(text, at, hashed)
    if second < end and kind_of(decode(text, second)[0]) & UNSPACED:
        hashed, pair_end = read_letter(text, second, hashed)
        return hashed, second, pair_end
    return hashed, second, second


@helper
def read_letter(text: Bytes, at: int, hashed: np.uint64) -> tuple[np.uint64, int]:
    """Extend a hash by one letter and its marks. Returns it, and where they end."""
    code, at = decode(text, at)
    while True:
        hashed = extend(hashed, lowercase(code))
        code, after = decode(text, at)
        if not kind_of(code) & MARK:
            return hashed, at
        at = after
