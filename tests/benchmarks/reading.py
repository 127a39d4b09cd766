"""`read_table` beside pandas, which is told each file's encoding, separator and decimal mark.

python -m tests.benchmarks.reading          up to 100,000 rows, about a minute
python -m tests.benchmarks.reading text     only the cases whose name contains "text"

pandas is asked for the same result: text as categories, and dates as dates.
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import dtviz


def create_measurements(row_count):
    return pd.DataFrame(
        np.random.default_rng(row_count).normal(50, 9, (row_count, 20)).round(4)
    ).add_prefix("x")


def create_words(row_count, choices="green dark light curled stiff dull crisp clear"):
    choices = choices.split()
    return pd.DataFrame(
        np.random.default_rng(row_count).choice(choices, (row_count, 20))
    ).add_prefix("w")


def create_survey(row_count):
    random = np.random.default_rng(row_count)
    numbers = (
        create_measurements(row_count)
        .iloc[:, :8]
        .round(1)
        .mask(random.random((row_count, 8)) < 0.05)
    )
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 700, row_count), "D")
    name = [f"person {i}" for i in range(row_count)]
    return pd.concat([numbers, create_words(row_count).iloc[:, :10]], axis=1).assign(
        day=day, name=name
    )


#: A name, a table and how it is saved.
CASES = [
    ("numbers", create_measurements, {}),
    ("text", create_words, {}),
    ("survey", create_survey, {}),
    ("survey with NA", create_survey, {"na_rep": "NA"}),
    (
        "Chinese text, GBK",
        partial(create_words, choices="青绿 乌黑 浅白 蜷缩 硬挺 沉闷 清脆 清晰"),
        {"encoding": "gbk"},
    ),
    ("numbers, decimal commas", create_measurements, {"sep": ";", "decimal": ","}),
    (
        "numbers such as 0.50",
        lambda row_count: create_measurements(row_count) / 100,
        {"float_format": "%.2f"},
    ),
    ("integers", lambda row_count: create_measurements(row_count).astype(int), {}),
    ("survey, xlsx", create_survey, None),
]


def measure_times(*jobs, time_limit=1.5):
    """The best processor time of each job, run in turns."""
    times = []
    while len(times) < 2 or (np.sum(times) < time_limit and len(times) < 100):
        times.append([])
        for job in jobs:
            start = time.process_time()
            job()
            times[-1].append(time.process_time() - start)
    return np.min(times, axis=0)


def write_table(table, options, directory):
    """The file's path, and pandas' call to read it."""
    pandas_options = {
        "dtype": dict.fromkeys(table.select_dtypes(exclude=["number", "datetime"]), "category"),
        "parse_dates": list(table.select_dtypes("datetime")),
    }
    if options is None:
        path = Path(directory, "table.xlsx")
        table.to_excel(path, index=False)
        return path, partial(pd.read_excel, path, engine="openpyxl", **pandas_options)
    path = Path(directory, "table.csv")
    table.to_csv(path, index=False, **options)
    pandas_options |= {
        name: value for name, value in options.items() if name in ("sep", "decimal", "encoding")
    }
    return path, partial(pd.read_csv, path, **pandas_options)


def main(name_filter=""):
    print("| file | rows | dtviz ms | pandas ms | speed |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as directory:
        for name, create_table, options in CASES:
            for row_count in (100, 10_000, 100_000) if name_filter in name else ():
                if options is None and row_count > 10_000:
                    continue
                path, read_with_pandas = write_table(create_table(row_count), options, directory)
                read_with_dtviz = partial(dtviz.read_table, path)
                pd.testing.assert_frame_equal(
                    read_with_dtviz().reset_index(drop=True), read_with_pandas(), check_dtype=False
                )
                peers = {name: read_with_pandas}
                if options is None:
                    peers[f"{name} (pandas with calamine)"] = partial(
                        read_with_pandas, engine="calamine"
                    )
                dtviz_time, *peer_times = measure_times(read_with_dtviz, *peers.values())
                for label, peer_time in zip(peers, peer_times, strict=True):
                    times = f"{dtviz_time * 1e3:,.1f} | {peer_time * 1e3:,.1f}"
                    times += f" | {peer_time / dtviz_time:.2f}×"
                    print(f"| {label} | {row_count:,} | {times} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
