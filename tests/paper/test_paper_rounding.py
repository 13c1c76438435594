import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitjury.paper.rounding import interval, plain_interval, round_to_error, significant


def entry(median, low, high, limit=None):
    return {
        "median": median,
        "interval_68": [low, high],
        "interval_95": [low, high],
        "limit": limit,
    }


@pytest.mark.parametrize(
    ("numbers", "text"),
    [
        ((0.87607, 0.10162), "0.88 ± 0.10"),
        ((0.87607, 0.0996), "0.88 ± 0.10"),
        ((1.14, 0.161, 0.139), "1.14 +0.16 -0.14"),
        ((1.14, 0.152, 0.148), "1.14 ± 0.15"),
        ((-0.0004, 0.25), "0.00 ± 0.25"),
        ((1234.5, 167), "1230 ± 170"),
        ((3.0123e-20, 4.4e-22), "(3.012 ± 0.044)e-20"),
        ((9.9999e-20, 4.4e-21), "(1.000 ± 0.044)e-19"),
        ((6.02e23, 2e21), "(6.020 ± 0.020)e23"),
        ((2459000.625012, 0.00031), "2459000.62501 ± 0.00031"),
        ((2.5, 0.0), "2.5"),
        ((-12.5, None), "-12.5"),
    ],
)
def test_a_value_is_rounded_to_two_digits_of_its_error(numbers, text):
    assert str(round_to_error(*numbers)) == text


def test_limits_intervals_and_undefined_values():
    assert plain_interval(entry(0.3, 0.1, 0.6, {"side": "upper", "value": 0.904})) == "< 0.90 (95%)"
    lower = {"side": "lower", "value": 0.99912}
    assert plain_interval(entry(0.9997, 0.9994, 0.9999, lower)) == "> 0.99912 (95%)"
    assert str(interval(entry(3e-20, 2.5e-20, 3.5e-20))) == "[2.50e-20, 3.50e-20]"
    assert str(interval(entry(0.0, -0.98, 1.03))) == "[-1.0, 1.0]"  # as in 0.0 ± 1.0
    assert plain_interval(entry(None, None, None)) == "undefined"
    assert plain_interval(entry(2.0, 2.0, 2.0)) == "2"


def test_numbers_without_errors():
    assert [str(significant(x, 2)) for x in (0.284, 1234, 3.3e-9)] == ["0.28", "1200", "3.3e-9"]


@given(st.floats(-1e6, 1e6), st.floats(1, 10), st.integers(-40, 40))
def test_rounding_loses_under_a_tenth_of_the_error(ratio, mantissa, exponent):
    error = mantissa * 10.0**exponent
    rounded = round_to_error(ratio * error, error)
    unit = 10.0**rounded.exponent
    assert float(rounded.value) * unit == pytest.approx(ratio * error, rel=0, abs=0.053 * error)
    assert float(rounded.plus) * unit == pytest.approx(error, rel=0.053, abs=0)
