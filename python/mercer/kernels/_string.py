"""Kernels on strings. Their values are raw counts, so most uses want `.normalized()`.

`alphabet` is "text" (Unicode characters as they are), "words", "dna" or "protein". With "dna",
`reverse_complement` makes one string's other strand count too.
"""

from __future__ import annotations

from collections import Counter

from mercer.kernels._base import Kernel


class Spectrum(Kernel):
    """Σ over the tuples of `min_k` to `k` letters of their count in x × their count in z.

    >>> Spectrum(k=4)(["GATTACATTAG"], ["ATTAC"])
    array([[3.]])
    """

    _name = "spectrum"

    def __init__(
        self,
        k: int = 3,
        min_k: int | None = None,
        alphabet: str = "text",
        reverse_complement: bool = False,
    ) -> None:
        self.k, self.min_k = k, min_k
        self.alphabet, self.reverse_complement = alphabet, reverse_complement

    def counts(self, text: str) -> Counter[str]:
        """How often each tuple occurs in `text`, on both strands with `reverse_complement`.

        >>> Spectrum(k=4).counts("GATTACATTAG")["ATTA"]
        2
        """
        if not isinstance(text, str):
            raise TypeError(f"counts takes one string, not {type(text).__name__}")
        return Counter(dict(self._build().counts(text)))


class Mismatch(Kernel):
    """As `Spectrum`, with each tuple also counting for all those within `m` letters of it.

    `alphabet` has to be given, as "dna" or "protein".
    """

    _name = "mismatch"

    def __init__(
        self, k: int = 5, m: int = 1, alphabet: str = "text", reverse_complement: bool = False
    ) -> None:
        self.k, self.m = k, m
        self.alphabet, self.reverse_complement = alphabet, reverse_complement


class GappedKmer(Kernel):
    """Gapped k-mers, as in gkm-SVM: tuples of `length` letters, of which `k` have to match.

    Pairs of tuples count if they differ in at most `max_mismatches` places, by default
    `length - k`; fewer can make the kernel slightly invalid. `weights` is "count", or for DNA
    "filter", which is LS-GKM's default.
    """

    _name = "gapped"

    def __init__(
        self,
        length: int = 10,
        k: int = 6,
        max_mismatches: int | None = None,
        weights: str = "count",
        alphabet: str = "text",
        reverse_complement: bool = False,
    ) -> None:
        self.length, self.k, self.max_mismatches, self.weights = length, k, max_mismatches, weights
        self.alphabet, self.reverse_complement = alphabet, reverse_complement


class Subsequence(Kernel):
    """Shared subsequences of `k` letters, each weighed by `decay` ^ the letters that it spans.

    >>> Subsequence(k=2, decay=0.5)(["cat"], ["car", "bar"])
    array([[0.0625, 0.    ]])
    """

    _name = "subsequence"

    def __init__(
        self,
        k: int = 5,
        decay: float = 0.5,
        alphabet: str = "text",
        reverse_complement: bool = False,
    ) -> None:
        self.k, self.decay = k, decay
        self.alphabet, self.reverse_complement = alphabet, reverse_complement


class WeightedDegree(Kernel):
    """Tuples of 1 to `degree` letters that match at the same position, in strings of one length."""

    _name = "weighted_degree"

    def __init__(
        self, degree: int = 8, alphabet: str = "text", reverse_complement: bool = False
    ) -> None:
        self.degree = degree
        self.alphabet, self.reverse_complement = alphabet, reverse_complement
