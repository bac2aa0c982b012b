"""Each shape of test/support/growth.py, at sizes that would be too slow for the test suite."""
import growth
from report import Comparison

from .site import Site

SMALL = 30


def shapes(site: Site) -> list[Comparison]:
    def compare(measure: str, shape: str) -> Comparison:
        few, many = growth.sizes(site, site.cawait, site.cc, measure, shape, SMALL)
        return Comparison(f"{shape}, {growth.FACTOR * SMALL}: bytes of {measure}",
                          f"the same with {SMALL}", many, few, growth.MOST)

    return [compare(measure, shape) for shape in growth.SHAPES for measure in growth.MEASURES]
