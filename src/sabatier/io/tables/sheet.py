"""The cells of a text table or a workbook, found below whatever stands above the header."""

import csv
import io
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from sabatier.core.errors import InputError, listing, suggest
from sabatier.core.source import Source
from sabatier.core.words import counted
from sabatier.io.tables.two_rows import joined_header

MAX_ROWS = 2_000_000
MAX_LINES = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 60_000_000
MAX_UNZIPPED_BYTES = 2**30
ROWS_ABOVE_HEADER = 50
_SEPARATORS = ",\t;|"

Row = tuple[int, list[str]]
# Says whether a cell could be a column name of the table that is being looked for.
Recogniser = Callable[[str], object]


@dataclass(frozen=True)
class Sheet:
    """Columns of text. `rows` holds the line or row number that the user sees for each entry.

    `title` is whatever stands above the header.
    """

    source: str
    header: list[str]
    columns: list[Sequence[str]]
    rows: Sequence[int]
    title: str = ""

    def place(self, row: int, column: int) -> str:
        return f"{self.source}, row {self.rows[row]}, column {self.header[column]}"

    def find(self, *names: str) -> int | None:
        """Return the column with the first of `names` that is there, in any letter case."""
        keys = [column_key(name) for name in self.header]
        return next((keys.index(name) for name in names if name in keys), None)

    def take(self, rows: Sequence[int]) -> "Sheet":
        columns: list[Sequence[str]] = [[column[row] for row in rows] for column in self.columns]
        return replace(self, columns=columns, rows=[self.rows[row] for row in rows])

    def without(self, rows: Collection[int]) -> "Sheet":
        return self.take(sorted(set(range(len(self.rows))).difference(rows))) if len(rows) else self


def column_key(name: str) -> str:
    return "_".join(name.lower().split())


def read_sheet(source: Source, recognise: Recogniser, sheet: str | None = None) -> Sheet:
    """Read the table whose header is the row with the most cells that `recognise` accepts."""
    suffix = source.name.rpartition(".")[2].lower()
    if suffix in ("xls", "ods", "numbers"):
        raise InputError(f"{source.name}: .{suffix} files are not read. Save it as .xlsx or CSV.")
    if suffix in ("xlsx", "xlsm"):
        return _assemble(source.name, _workbook_rows(source, recognise, sheet), recognise, ragged=True)
    text = source.text()
    try:
        separator = _separator(text[:200_000], recognise)
        # Editors strip the tabs at the end of a line, but a missing comma shifts the cells.
        return _assemble(
            source.name, _text_rows(text, separator, strict=True), recognise, ragged=separator == "\t"
        )
    except csv.Error as error:
        raise InputError(f"{source.name} is not a table ({error}). Look for an unclosed quote.") from error


def _separator(top: str, recognise: Recogniser) -> str:
    """Return the mark that splits the header best. Spaces come last, since names and titles hold them."""

    def score(mark: str) -> int:
        return _best_header((row for row in _text_rows(top, mark) if len(row[1]) > 1), recognise)[0]

    best = max(_SEPARATORS, key=score)
    lines = [cells for _, cells in islice(_text_rows(top, best), ROWS_ABOVE_HEADER) if _has_content(cells)]
    splits_the_rows = score(best) > 0 and 2 * sum(len(cells) > 1 for cells in lines) > len(lines)
    return " " if not splits_the_rows and score(" ") > score(best) else best


def _text_rows(text: str, separator: str, strict: bool = False) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict
    )
    for cells in reader:
        yield reader.line_num, cells


def _workbook_rows(source: Source, recognise: Recogniser, name: str | None) -> Iterator[Row]:
    import openpyxl  # slow to import, and only workbooks need it

    try:
        with zipfile.ZipFile(io.BytesIO(source.content)) as archive, warnings.catch_warnings():
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNZIPPED_BYTES:
                raise InputError(
                    f"{source.name} unpacks to over {MAX_UNZIPPED_BYTES >> 30} GB. Save it as CSV."
                )
            warnings.simplefilter("ignore", UserWarning)  # about styles and other things that we do not read
            book = openpyxl.load_workbook(io.BytesIO(source.content), read_only=True, data_only=True)

        def rows(title: str) -> Iterator[Row]:
            book[title].reset_dimensions()  # some programs record a wrong size
            for number, cells in enumerate(book[title].iter_rows(values_only=True), 1):
                yield number, ["" if cell is None else str(cell) for cell in cells[: MAX_COLUMNS + 1]]

        titles = [page.title for page in book.worksheets]
        if name is not None and name not in titles:
            raise InputError(f"{source.name} has no sheet {name!r}. {suggest(name, titles)}")
        found = [name] if name else [title for title in titles if _best_header(rows(title), recognise)[0]]
        if len(found) > 1:
            raise InputError(
                f"{source.name} has tables on the sheets {listing(found)}. Save one as a file of its own, "
                "or, if it is the command's main table, choose with --sheet."
            )
        yield from rows((found or titles)[0])
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise InputError(f"{source.name} is not a readable workbook ({error}). Save it again.") from error


def _best_header(rows: Iterator[Row], recognise: Recogniser) -> tuple[int, int]:
    """Return how many cells of the likeliest header are recognised, and its position."""
    top = [cells[: MAX_COLUMNS + 1] for _, cells in islice(rows, ROWS_ABOVE_HEADER)]
    scores = [sum(bool(recognise(_tidy(cell))) for cell in cells) for cells in top]
    return (max(scores), scores.index(max(scores))) if scores else (0, 0)


def _header(top: list[Row], recognise: Recogniser) -> tuple[int, list[str]]:
    """Return the position of the header's last row, and the columns' names."""
    score, best = _best_header(iter(top), recognise)
    for last in (best, best + 1):
        if 0 < last < len(top) and top[last][0] == top[last - 1][0] + 1:
            upper, lower = ([*map(_tidy, row[1][: MAX_COLUMNS + 1])] for row in top[last - 1 : last + 1])
            names = joined_header(upper, lower, recognise)
            if any(map(recognise, lower)) and sum(bool(recognise(name)) for name in names) >= score:
                return last, names
    return best, top[best][1]


def _filled(source: str, rows: Iterator[Row]) -> Iterator[Row]:
    for row in rows:
        if _has_content(row[1]):
            yield row
        elif row[0] > MAX_LINES:
            raise InputError(f"{source} has over {MAX_LINES:,} rows with the empty ones. Remove those.")


def _assemble(source: str, rows: Iterator[Row], recognise: Recogniser, ragged: bool) -> Sheet:
    filled = _filled(source, rows)
    top = list(islice(filled, ROWS_ABOVE_HEADER))
    if not top:
        raise InputError(f"{source} is empty. Give a table with a header row and at least one row below it.")
    start, titles = _header(top, recognise)
    if len(titles) > MAX_COLUMNS:
        raise InputError(f"{source} has over {MAX_COLUMNS:,} columns. Keep those that matter.")
    # Files that were joined end to end repeat their header.
    below = (row for row in chain(top[start + 1 :], filled) if row[1] != top[start][1])
    numbers, columns = _columns(source, titles, below, ragged)
    used = [i for i, title in enumerate(titles) if title.strip() or "".join(columns[i]).strip()]
    header = [_tidy(titles[i]) or f"column {i + 1}" for i in used]
    title = " ".join(cell for _, above in top[:start] for cell in above)
    return Sheet(source, header, [columns[i] for i in used], numbers, title)


def _columns(
    source: str, titles: list[str], rows: Iterator[Row], ragged: bool
) -> tuple[list[int], list[list[str]]]:
    """Return the rows' numbers, and their cells by column."""
    width = len(titles)
    most = min(MAX_ROWS, MAX_CELLS // width)
    numbers: list[int] = []
    # One flat list: a list for each row would keep the garbage collector busier than the parser.
    flat: list[str] = []
    for number, cells in rows:
        if len(numbers) == most:
            raise InputError(f"{source} has over {most:,} rows of {width} columns. Split it.")
        numbers.append(number)
        flat += cells if len(cells) == width else _to_width(f"{source}, row {number}", cells, titles, ragged)
    if not numbers:
        raise InputError(f"{source} has no rows below its header. Add at least one.")
    return numbers, [flat[i::width] for i in range(width)]


def _to_width(place: str, cells: list[str], titles: list[str], ragged: bool) -> list[str]:
    width = len(titles)
    # Text alone on a line is a footnote, which later counts as a row without energies.
    is_short = len(cells) > 1 and not ragged and "".join(titles[len(cells) :]).strip()
    if width == 1 and "".join(cells[1:]).strip():
        raise InputError(
            f"{place}: no header with these columns stands above it, in the first {ROWS_ABOVE_HEADER} rows. "
            "Name each column, and remove any long text above the table."
        )
    if is_short or "".join(cells[width:]).strip():
        raise InputError(
            f"{place}: it has {counted(len(cells), 'cell')} and the header has {width}. Give every column a "
            "name, keep the separators of empty cells, and quote cells that contain one."
        )
    return cells[:width] + [""] * (width - len(cells))


def _has_content(cells: list[str]) -> bool:
    if not cells:
        return False
    first = cells[0].strip()
    return bool(first and not first.startswith(("#", "```"))) or bool("".join(cells[1:]).strip())


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell).strip().removeprefix("#").removeprefix("'").strip()
