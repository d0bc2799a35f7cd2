"""Standard normal draws from Halton sequences."""

from itertools import count, islice

import numpy as np

from see_addin.numerics.choice.arrays import Floats

#: The start of each sequence is dropped, because there the sequences of different primes rise together.
DROPPED = 100


def normal_draws(dimensions: int, length: int) -> Floats:
    """Dimensions × length, from the primes 2, 3, 5, … in turn."""
    from scipy.special import ndtri

    primes = (number for number in count(2) if all(number % factor for factor in range(2, number)))
    draws = np.empty((dimensions, length))
    for row, prime in zip(draws, islice(primes, dimensions)):
        points, step = np.zeros(1), 1.0
        while len(points) < DROPPED + length:
            step /= prime
            digits = min(prime, -(-(DROPPED + length) // len(points)))
            points = (step * np.arange(digits)[:, None] + points).ravel()
        ndtri(points[DROPPED : DROPPED + length], out=row)
    return draws
