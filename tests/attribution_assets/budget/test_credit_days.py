from datetime import date, datetime

import pyarrow as pa

from attribution_assets.budget.credit_days import credit_by_touch_day


def test_days_and_delays_are_those_of_the_time_zone():
    touches = {
        "conversion_number": [0, 0],
        "touchpoint_number": [1, 0],
        "touched_at": [datetime(2026, 3, 1, 23, 30), datetime(2026, 3, 4, 12)],
    }
    orders = {"conversions": [2.0, 1.0], "converted_at": [datetime(2026, 3, 4, 13), None]}
    credited = {
        "credited_touches": pa.table(touches),
        "credited_conversions": pa.table(orders),
        "credited_touchpoints": pa.table({"channel": ["a", "b"]}),
    }
    shares = pa.table({"touch_number": [0, 1], "share": [0.25, 0.75]})
    found = credit_by_touch_day(credited, {"m": {"own_shares": shares}, "n": {}}, "Europe/Berlin")
    assert sorted(tuple(row.values()) for row in found.to_pylist()) == [
        ("m", "a", date(2026, 3, 4), 0, 1.5),
        ("m", "b", date(2026, 3, 2), 2, 0.5),
    ]
