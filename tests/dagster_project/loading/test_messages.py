from dagster_project.loading.quality import messages
from dagster_project.loading.record import Record


def record(rows, column, *findings):
    return Record("events", [], rows, False, "ask", True, {"channel": column}, findings, {}, {}, [])


def test_files_that_are_alike_get_one_line():
    blank = ("set_aside", "Blank rows", 2, None)
    daily = [(f"{day}.csv", record(1000, "'source'", blank)) for day in range(1, 4)]
    other = ("crm.csv", record(7, "'channel'", ("read", "Rows read", 7, None)))
    assert messages([*daily, other]) == [
        "1.csv and 2 more files: 3,000 rows; channel = 'source'",
        "crm.csv: 7 rows; channel = 'channel'",
        "1.csv and 2 more files: set aside: Blank rows (6)",
    ]
