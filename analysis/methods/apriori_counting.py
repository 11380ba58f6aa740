"""Compiled counting and matching of given itemsets, and Fisher's exact test."""

import math

import numpy as np

from analysis.methods.cspade_kernels import popcount
from resources.kernels import kernel

_kernel = kernel(_nrt=False)

_ONE = np.uint64(1)


@_kernel
def add_counts(
    bits: np.ndarray, itemsets: np.ndarray, prefix: np.ndarray, counts: np.ndarray
) -> None:
    """Add the rows that hold each itemset. Neighbours that share a prefix join it only once."""
    last, words = itemsets.shape[1] - 1, bits.shape[1]
    for index in range(len(itemsets)):
        is_new = index == 0
        for place in range(last):
            is_new = is_new or itemsets[index, place] != itemsets[index - 1, place]
        if is_new:
            for word in range(words):
                prefix[word] = ~np.uint64(0)
            for place in range(last):
                own = bits[itemsets[index, place]]
                for word in range(words):
                    prefix[word] &= own[word]
        own, count = bits[itemsets[index, last]], 0
        for word in range(words):
            count += popcount(prefix[word] & own[word])
        counts[index] += count


@_kernel
def mark_first(bits: np.ndarray, itemsets: np.ndarray, first: np.ndarray) -> None:
    """Give each row the place of the first itemset that it holds. Items of -1 are skipped."""
    for word in range(bits.shape[1]):
        unmarked = ~np.uint64(0)
        for index in range(len(itemsets)):
            rows = unmarked
            for place in range(itemsets.shape[1]):
                if itemsets[index, place] >= 0:
                    rows &= bits[itemsets[index, place], word]
            unmarked ^= rows
            while rows:
                first[64 * word + popcount(~rows & (rows - _ONE))] = index
                rows &= rows - _ONE
            if not unmarked:
                break


@_kernel
def fisher_logs(
    both: np.ndarray, x: np.ndarray, y: np.ndarray, total: np.ndarray, logs: np.ndarray
) -> None:
    for index in range(len(both)):
        a, n = both[index], total[index]
        b, c = x[index] - a, y[index] - a
        d = n - a - b - c
        if a * d <= b * c:
            logs[index] = 0.0
            continue
        first = -math.lgamma(n + 1)
        for margin in (a + b, c + d, a + c, b + d):
            first += math.lgamma(margin + 1)
        for cell in (a, b, c, d):
            first -= math.lgamma(cell + 1)
        term = tail = 1.0
        while term > 1e-12 * tail:
            a, d = a + 1, d + 1
            term *= b * c / (a * d)
            b, c = b - 1, c - 1
            tail += term
        logs[index] = min(first + math.log(tail), 0.0)
