"""A change of whole coordinates that brings out the directions in which a region is flat, thin or endless."""

from math import gcd
from typing import NamedTuple

from ankyra.engine.arithmetic.sums import Number, Sum, add_multiple, dot, ratio
from ankyra.logic.deadline import Deadline

MOST_TO_REDUCE = 60  # Reduction takes about the fourth power of the number of unknowns.


class Strip(NamedTuple):
    """A sum that varies by no more than `width` over the region."""

    terms: Sum
    width: Number


class Axis(NamedTuple):
    """A point is the sum, over all axes, of `step` times the value of `coordinate`, and is whole if those are."""

    step: Sum
    coordinate: Sum


def without_reals(strips: list[Strip], reals: list[int], deadline: Deadline) -> list[Strip]:
    """The strips that follow for the other unknowns. Each real one is taken from the strip that holds it tightest."""
    for real in reals:
        deadline.check()
        holding = [strip for strip in strips if real in strip.terms]
        if not holding:
            continue
        strips = [strip for strip in strips if real not in strip.terms]
        pivot = min(holding, key=lambda strip: (ratio(strip.width, abs(strip.terms[real])), len(strip.terms)))
        holding.remove(pivot)
        for terms, width in holding:
            scale, factor = pivot.terms[real], -terms[real]
            combined = {v: a * scale for v, a in terms.items()}
            add_multiple(combined, factor, pivot.terms)
            if common := gcd(*combined.values()):
                width = ratio(abs(scale) * width + abs(factor) * pivot.width, common)
                strips.append(Strip({v: a // common for v, a in combined.items()}, width))
    return strips


def axes_of(strips: list[Strip], unknowns: list[int], deadline: Deadline) -> tuple[list[Axis], list[Axis]]:
    """The axes that change no strip, and the others, thinnest first."""
    endless = [Axis({unknown: 1}, {unknown: 1}) for unknown in unknowns]
    flat: list[Axis] = []
    thin: list[Axis] = []
    for strip in sorted(strips, key=lambda strip: (strip.width > 0, len(strip.terms))):
        if axis := _isolate(endless, strip.terms, deadline):
            endless.remove(axis)
            (thin if strip.width else flat).append(axis)
    axes = [*endless, *reversed(thin), *reversed(flat)]
    if len(axes) <= MOST_TO_REDUCE:
        _reduce(axes, _gram(axes, strips), {len(endless), len(endless) + len(thin)}, deadline)
    return axes[: len(endless)], axes[len(endless) :][::-1]


def _subtract(axis: Axis, times: int, other: Axis) -> None:
    add_multiple(axis.step, -times, other.step)
    add_multiple(other.coordinate, times, axis.coordinate)


def _nearest(top: int, bottom: int) -> int:
    return (2 * top + bottom) // (2 * bottom)


def _isolate(axes: list[Axis], terms: Sum, deadline: Deadline) -> Axis | None:
    """Euclid's algorithm on the axes, until only one of them changes the sum."""
    changing = [(change, axis) for axis in axes if (change := dot(terms, axis.step))]
    while len(changing) > 1:
        deadline.check()
        changing.sort(key=lambda entry: (abs(entry[0]), len(entry[1].step)))
        (least, pivot), *others = changing
        changing = [(least, pivot)]
        for change, axis in others:
            times = _nearest(change, least)
            _subtract(axis, times, pivot)
            if rest := change - times * least:
                changing.append((rest, axis))
    return changing[0][1] if changing else None


def _gram(axes: list[Axis], strips: list[Strip]) -> list[list[int]]:
    """Inner products under which a step is long if it crosses a strip quickly."""
    widest = max((strip.width for strip in strips), default=0) + 1
    weights = [int(16 * widest // (strip.width or ratio(1, 16))) for strip in strips]
    images = []
    for axis in axes:
        crossings = [weight * dot(strip.terms, axis.step) for strip, weight in zip(strips, weights, strict=True)]
        images.append(axis.step | {~index: crossing for index, crossing in enumerate(crossings) if crossing})
    return [[dot(image, other) for other in images[: index + 1]] for index, image in enumerate(images)]


def _reduce(axes: list[Axis], gram: list[list[int]], walls: set[int], deadline: Deadline) -> None:
    """Lenstra, Lenstra and Lovász's reduction in whole numbers. No axis is swapped across a wall."""
    volume = [1]  # Gram determinants. `gram` becomes the Gram–Schmidt coefficients times these.
    for k, row in enumerate(gram):
        deadline.check()
        for j in range(k + 1):
            for i in range(j):
                row[j] = (volume[i + 1] * row[j] - row[i] * gram[j][i]) // volume[i]
        volume.append(row.pop())

    def shorten(k: int, j: int) -> None:
        if times := _nearest(gram[k][j], volume[j + 1]):
            _subtract(axes[k], times, axes[j])
            gram[k][:j] = [a - times * b for a, b in zip(gram[k], gram[j], strict=False)]
            gram[k][j] -= times * volume[j + 1]

    k = 1
    while k < len(axes):
        deadline.check()
        shorten(k, k - 1)
        overlap = gram[k][k - 1]
        swapped = (volume[k - 1] * volume[k + 1] + overlap * overlap) // volume[k]
        if k in walls or 4 * swapped >= 3 * volume[k]:
            for j in reversed(range(k - 1)):
                shorten(k, j)
            k += 1
            continue
        axes[k - 1], axes[k] = axes[k], axes[k - 1]
        gram[k - 1], gram[k] = gram[k][:-1], [*gram[k - 1], overlap]
        for row in gram[k + 1 :]:
            old = row[k]
            row[k] = (volume[k + 1] * row[k - 1] - overlap * old) // volume[k]
            row[k - 1] = (swapped * old + overlap * row[k]) // volume[k + 1]
        volume[k] = swapped
        k = max(1, k - 1)
