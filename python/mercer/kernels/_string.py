"""Kernels on strings."""

from __future__ import annotations

from collections import Counter

from mercer.kernels._base import Kernel


class Spectrum(Kernel):
    """The spectrum kernel, which counts the n-grams (k-mers) that two strings share.

    It is the dot product of the two strings' n-gram counts. Its values grow with the length of the
    strings, so most uses call for `.normalized()`.

    Parameters
    ----------
    k : int, default=3
        The length of the n-grams.
    min_k : int or None, default=None
        If given, count all the lengths from this one up to `k`.
    alphabet : {"text", "words", "dna", "protein"}, default="text"
        What counts as a letter: a Unicode character, a word, a base or an amino acid.
    reverse_complement : bool, default=False
        For DNA, also count matches with the other strand.

    Examples
    --------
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
        """Count the n-grams in one string, on both strands with `reverse_complement`.

        Parameters
        ----------
        text : str
            The string.

        Returns
        -------
        counts : Counter of str
            How often each n-gram occurs.

        Examples
        --------
        >>> Spectrum(k=4).counts("GATTACATTAG")["ATTA"]
        2
        """
        if not isinstance(text, str):
            raise TypeError(f"counts takes one string, not {type(text).__name__}")
        return Counter(dict(self._build().counts(text)))


class Mismatch(Kernel):
    """The mismatch kernel, for proteins and DNA.

    It is like `Spectrum`, but each k-mer also counts for all those that differ from it in up to `m`
    letters. Its values grow with the length of the strings, so most uses call for `.normalized()`.

    Parameters
    ----------
    k : int, default=5
        The length of the k-mers.
    m : int, default=1
        The number of letters that may differ.
    alphabet : str, default="text"
        This must be set to "dna" or "protein".
    reverse_complement : bool, default=False
        For DNA, also count matches with the other strand.
    """

    _name = "mismatch"

    def __init__(
        self, k: int = 5, m: int = 1, alphabet: str = "text", reverse_complement: bool = False
    ) -> None:
        self.k, self.m = k, m
        self.alphabet, self.reverse_complement = alphabet, reverse_complement


class GappedKmer(Kernel):
    """The gapped k-mer kernel of gkm-SVM, for regulatory DNA and proteins.

    It compares windows of `length` letters, of which `k` have to match. Its values grow with the
    length of the strings, so most uses call for `.normalized()`.

    Parameters
    ----------
    length : int, default=10
        The length of a window.
    k : int, default=6
        The number of letters in a window that have to match.
    max_mismatches : int or None, default=None
        Two windows count only if they differ in at most this many places. The default is `length -
        k`, and a smaller value can make the kernel slightly invalid.
    weights : {"count", "filter"}, default="count"
        How a pair of windows is weighted. "filter" is for DNA, and is the default of LS-GKM.
    alphabet : {"text", "words", "dna", "protein"}, default="text"
        What counts as a letter: a Unicode character, a word, a base or an amino acid.
    reverse_complement : bool, default=False
        For DNA, also count matches with the other strand.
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
    """The subsequence kernel, which counts shared subsequences that may have gaps.

    It suits short texts. Its values grow with the length of the strings, so most uses call for
    `.normalized()`.

    Parameters
    ----------
    k : int, default=5
        The length of the subsequences.
    decay : float, default=0.5
        Each occurrence is weighted by `decay` to the power of the number of letters that it spans.
    alphabet : {"text", "words", "dna", "protein"}, default="text"
        What counts as a letter: a Unicode character, a word, a base or an amino acid.
    reverse_complement : bool, default=False
        For DNA, also count matches with the other strand.

    Examples
    --------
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
    """The weighted degree kernel, for aligned sequences of equal length.

    It counts the k-mers that match at the same position in both sequences.

    Parameters
    ----------
    degree : int, default=8
        The length of the longest k-mers. All the lengths from 1 up are counted.
    alphabet : {"text", "words", "dna", "protein"}, default="text"
        What counts as a letter: a Unicode character, a word, a base or an amino acid.
    reverse_complement : bool, default=False
        For DNA, also count matches with the other strand.
    """

    _name = "weighted_degree"

    def __init__(
        self, degree: int = 8, alphabet: str = "text", reverse_complement: bool = False
    ) -> None:
        self.degree = degree
        self.alphabet, self.reverse_complement = alphabet, reverse_complement
