"""Summarises a CSV file as a Markdown table."""

import argparse
import csv
import re
import sys
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path

from tabulate import tabulate

SAMPLE = Path(__file__).parent / "sample" / "sales.csv"
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)")


def read_columns(path: Path, encoding: str) -> dict[str, list[str]]:
    with path.open(newline="", encoding=encoding) as file:
        first_line = next((line for line in file if line.strip()), "")
        file.seek(0)
        reader = csv.reader(file, delimiter=max(",;\t|", key=first_line.count))
        rows = [[cell.strip() for cell in row] for row in reader if "".join(row).strip()]
    if len(rows) < 2:
        sys.exit(f"{path} needs a header and at least one row.")
    header, *body = rows
    if len(set(header)) < len(header) or any(any(row[len(header) :]) for row in body):
        sys.exit(f"The first row of {path} must name every column, once. Remove any title above it.")
    return {name: [row[i] if i < len(row) else "" for row in body] for i, name in enumerate(header)}


def is_numeric(cells: list[str]) -> bool:
    return any(cells) and all(NUMBER.fullmatch(cell) for cell in cells if cell)


def describe(name: str, cells: list[str]) -> list[object]:
    filled = [cell for cell in cells if cell]
    if is_numeric(cells):
        numbers = [Decimal(cell) for cell in filled]
        summary = f"{min(numbers)} to {max(numbers)}, mean {sum(numbers) / len(numbers):.2f}, total {sum(numbers)}"
        return [name, "number", cells.count(""), summary]
    counts = Counter(filled)
    common = ", ".join(f"{value} ({count})" for value, count in counts.most_common(3))
    return [name, "text", cells.count(""), f"{len(counts)} distinct: {common}"]


def totals(columns: dict[str, list[str]], by: str) -> tuple[list[str], list[list[object]]]:
    if by not in columns:
        sys.exit(f'There is no column "{by}". Choose from: {", ".join(columns)}.')
    summed = [name for name, cells in columns.items() if name != by and is_numeric(cells)]
    groups = defaultdict(list)
    for index, value in enumerate(columns[by]):
        groups[value].append(index)
    rows = [
        [value, len(indexes), *(sum(Decimal(columns[name][i] or 0) for i in indexes) for name in summed)]
        for value, indexes in sorted(groups.items())
    ]
    return [by, "rows", *summed], rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=SAMPLE)
    parser.add_argument("--by", metavar="COLUMN", help="total the numeric columns for each value of this one")
    parser.add_argument("--encoding", default="utf-8-sig")
    options = parser.parse_args()
    try:
        columns = read_columns(options.file, options.encoding)
    except UnicodeDecodeError:
        sys.exit(f"{options.file} is in another encoding. Name it with --encoding, such as cp1252, gbk or utf-16.")
    except (OSError, LookupError, csv.Error) as error:
        sys.exit(f"Cannot read {options.file}: {error}")
    if options.by:
        headers, rows = totals(columns, options.by)
    else:
        headers, rows = ["column", "kind", "empty", "values"], [describe(*column) for column in columns.items()]
    print(tabulate(rows, headers, tablefmt="github", disable_numparse=True))


if __name__ == "__main__":
    main()
