"""Which of the rows under a header are data, and which are totals, headings and footnotes."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from trendlines.core.errors import TrendlinesError
from trendlines.data.tables.headers import Block, Section
from trendlines.data.tables.labels import is_bare_total, is_name_with_total, is_statistic, period_form, suggests_total
from trendlines.data.tables.totals import MAX_ROWS_SEARCHED, find_totals, is_statistic_of
from trendlines.parsing.cell_types import BLANK, DATE

_END_ROWS = 50  # How many rows at either end may be a footer, or show whether the end is a total
_MAX_ODD_ROWS = 20_000
_MAX_COLUMNS_ADDED = 12  # More would prove no more.
_MOST_CALLED_TOTAL = 3  # With more such rows that do not add up, Total is plainly a name.
_MAX_LABELS_READ = 50_000
_LONGEST_LABEL = 100
_LONGEST_READING = 20  # Longer text with digits is a remark, and no mistyped number.


class Body(NamedTuple):
    """Indices into the grid's rows."""

    rows: np.ndarray
    left_out: dict[int, str]  # The rows with numbers that are no data, each with the reason
    called_total: list[int]  # Rows that are kept though their label is Total, as they do not add up


def find_body(block: Block, section: Section) -> Body:
    """Return a section's rows of data, and the rows with numbers that are left out."""
    value_columns = block.value_columns(section.rows[block.has_value[section.rows]])
    if not value_columns.any():
        return Body(section.rows[:0], {}, [])
    rows = _Rows(block, section, value_columns)
    rows.drop_headings()
    rows.drop_summaries()
    rows.drop_footer()
    kept = section.rows[rows.keep]
    if len(block.columns) == 1 and len(kept):  # In a single column a blank line is a missing value.
        kept = np.setdiff1d(np.arange(kept[0], kept[-1] + 1), section.rows[~rows.keep], assume_unique=True)
    return Body(kept, dict(sorted(rows.reasons.items())), rows.called_total)


class _Rows:
    """Judges the rows of one section. An `index` points into its rows, and `key` is its first column of values."""

    def __init__(self, block: Block, section: Section, value_columns: np.ndarray) -> None:
        self.block, self.header, self.rows, self.value_columns = block, section.header, section.rows, value_columns
        self.key = int(np.argmax(value_columns))
        self.keep = np.ones(len(self.rows), dtype=bool)
        self.reasons: dict[int, str] = {}
        self.called_total: list[int] = []

    def drop(self, index: int, reason: str = "note") -> None:
        """Leave a row out, and keep the reason if it has numbers that the user might miss."""
        self.keep[index] = False
        if self.block.has_value[self.rows[index]]:
            self.reasons[int(self.rows[index])] = reason

    def label(self, row: int) -> str:
        """Return the row's first text, if no value comes before it."""
        block = self.block
        column = int(np.argmax(block.texts[:, row] | block.values[:, row]))
        return block.grid.label(row, block.columns[column])[:_LONGEST_LABEL] if block.texts[column, row] else ""

    def drop_headings(self) -> None:
        """Drop the headings, footnotes and repeated headers. Any other text among values is for the user to see."""
        block, rows = self.block, self.rows
        with_values = np.flatnonzero(block.has_value[rows])
        for index in np.flatnonzero(block.is_words[rows])[:_MAX_ODD_ROWS].tolist():
            if self.is_heading(rows[index], outside=not with_values[0] < index < with_values[-1]):
                self.drop(index)

    def is_heading(self, row: int, *, outside: bool) -> bool:
        """Return whether a row of words is no bad data. It is `outside` if it is above or below all the values."""
        block, header = self.block, self.header
        label, texts = self.label(row), block.texts[:, row]
        if header is not None and label == self.label(header) and block.labels(row) == block.labels(header):
            return True
        if len(block.columns) == 1:
            is_remark = block.after_gap[row] or not any(map(str.isdigit, label)) or len(label) > _LONGEST_READING
            return bool(outside and is_remark and not block.has_failed_reading(row))
        if self.key == 0:
            return outside or not texts[1:].any()
        is_alone = np.count_nonzero(block.kinds[:, row]) == 1
        if is_alone and self.key == 1 and len(block.columns) > 2 and not period_form(label):
            return True
        return bool(block.after_gap[row] and (outside or not texts[self.value_columns].any()))

    def drop_summaries(self) -> None:
        """Drop the totals, the means and the closing statistics."""
        block, rows = self.block, self.rows
        statistics = self.closing_statistics()
        self.keep[statistics] = False
        indices = np.flatnonzero(self.keep & block.has_value[rows])
        if not len(indices):
            self.keep[statistics] = True
            return
        judged = rows[indices]
        has_no_x, is_labelled = self.lacks_own_x(judged), self.has_total_label(judged)
        marked = has_no_x | is_labelled | self.is_unnamed(judged)
        if len(indices) <= MAX_ROWS_SEARCHED or marked.any() or self.may_have_totals(judged):
            self.drop_totals(indices, marked)
        self.drop_by_label(indices, marked, has_no_x, is_labelled)
        self.drop_statistics(statistics)

    def drop_by_label(
        self, indices: np.ndarray, marked: np.ndarray, has_no_x: np.ndarray, is_labelled: np.ndarray
    ) -> None:
        """Drop the marked rows that do not add up and yet are no data, and list those that are only called Total."""
        block, rows = self.block, self.rows
        for position in np.flatnonzero(marked & self.keep[indices])[:_MAX_ODD_ROWS].tolist():
            index = int(indices[position])
            label = self.label(rows[index])
            is_named_so = is_labelled[position] or is_statistic(label)
            stands_apart = position == len(indices) - 1 and block.after_gap[rows[index]]
            if position and self.is_uncalculated(rows[index], rows[indices[position - 1]]):
                self.drop(index, "total")
            elif (has_no_x[position] and is_named_so) or (stands_apart and is_bare_total(label)):
                self.drop(index)
            elif is_bare_total(label):
                self.called_total.append(int(rows[index]))
        if len(self.called_total) > _MOST_CALLED_TOTAL:
            self.called_total.clear()

    def drop_totals(self, indices: np.ndarray, marked: np.ndarray) -> None:
        """Drop the rows that are the total or the mean of others. The `marked` ones need less proof."""
        grid, rows = self.block.grid, self.rows[indices]
        values = self.numbers(rows)
        starts = np.diff(grid.rows[rows], prepend=0) > 1
        totals = find_totals(values, marked=marked, starts=starts)
        is_hidden = np.isin(grid.rows[rows], grid.hidden_rows)
        if is_hidden.any():  # SUBTOTAL adds only the rows that a filter shows.
            totals += find_totals(np.where(is_hidden[:, None], np.nan, values), marked=marked)
        has_date = (self.block.kinds == DATE).any(axis=0)[rows]
        if totals and has_date[-1] and self.last_date_is_borrowed(rows):
            has_date[-1] = False
        # Where few of the dated rows called Total add up, that is the name of a shop or a region, and those are chance.
        called_so = np.flatnonzero(has_date & marked)
        is_a_name = len(called_so) > 2 * len({total.position for total in totals}.intersection(called_so.tolist()))
        for position, reason in totals:
            is_chance = is_a_name and position != len(rows) - 1
            if has_date[position] and (is_chance or not marked[position]):
                continue
            if reason != "mean" or not is_name_with_total(self.label(rows[position])) or self.key == 0:
                self.drop(indices[position], reason)

    def last_date_is_borrowed(self, rows: np.ndarray) -> bool:
        """Return whether the last row alone repeats a date, as a total does that is dated at its period's end."""
        block = self.block
        column = block.columns[int(np.argmax(block.kinds[:, rows[-1]] == DATE))]
        *earlier, last = block.grid.columns[column].take(rows[-_END_ROWS:]).labels()
        return last in earlier and len(set(earlier)) == len(earlier)

    def closing_statistics(self) -> list[int]:
        """Return the last rows that are labelled like SD or Max, among any totals and means there."""
        found = []
        for index in np.flatnonzero(self.keep & self.block.has_value[self.rows])[::-1][:_END_ROWS].tolist():
            label = self.label(self.rows[index])
            if is_statistic(label):
                found.append(index)
            elif not suggests_total(label):
                labels = Counter(self.label(self.rows[own]).lower() for own in [*found, index])
                # A lab calls each of its standards Std.
                return [own for own in found[::-1] if labels[self.label(self.rows[own]).lower()] == 1]
        return []

    def drop_statistics(self, statistics: list[int]) -> None:
        """Drop the rows that are what their labels say, or that stand apart. In a column of names, Max may be one."""
        if not statistics:
            return
        block, data = self.block, np.flatnonzero(self.keep & self.block.has_value[self.rows])
        if not len(data):
            self.keep[statistics] = True
            return
        values, closing = self.numbers(self.rows[data]), self.rows[data[-1] + 1 :]
        labels = [self.label(row) for row in self.rows[statistics].tolist()]
        are_apart = block.after_gap[closing].any() or not self.reasons.keys().isdisjoint(closing.tolist())
        are_apart = are_apart or any(
            is_statistic_of(label, row, values)
            for label, row in zip(labels, self.numbers(self.rows[statistics]), strict=True)
        )
        for index in statistics:
            if are_apart or block.texts[self.key, self.rows[index]]:
                self.drop(index, "statistic")
            else:
                self.keep[index] = True

    def drop_footer(self) -> None:
        """Drop what follows the last row of data."""
        block, rows = self.block, self.rows
        first = max(len(rows) - _END_ROWS, len(rows) // 2)
        after_first = np.flatnonzero(self.keep)[1:]
        for index in reversed(after_first[-_END_ROWS:].tolist()):
            row = rows[index]
            if block.has_value[row]:
                is_apart = block.after_gap[rows[first : index + 1]].any()
                if not (is_apart and block.texts[self.key, row]) or any(map(str.isdigit, self.label(row))):
                    return
            elif block.texts[self.value_columns, row].any():
                return
            self.drop(index)

    def lacks_own_x(self, rows: np.ndarray) -> np.ndarray:
        """Return which rows start with text where the others start with a value, or with another kind of period."""
        column = self.block.columns[0]
        lacks = self.block.texts[0].take(rows) & (self.key == 0)
        if len(rows) <= MAX_ROWS_SEARCHED and (self.key > 0 or (self.block.kinds[0, rows] == DATE).any()):
            forms = [period_form(label or "") for label in self.block.grid.columns[column].take(rows).labels()]
            usual, count = Counter(forms).most_common(1)[0]
            if usual and 2 * count > len(rows):
                lacks |= (np.array(forms) != usual) & (self.block.kinds[0, rows] != BLANK)
        return lacks

    def is_unnamed(self, rows: np.ndarray) -> np.ndarray:
        """Return which rows lack a name or x that the rows on both sides have, as a total without a label does."""
        unnamed = np.zeros(len(rows), dtype=bool)
        for is_blank in self.block.kinds[: max(self.key, 1)].take(rows, axis=1) == BLANK:
            # With more blanks it is a value written once for a group, or samples that have none.
            if 3 * np.count_nonzero(is_blank) < len(rows):
                unnamed |= is_blank & ~np.append(False, is_blank[:-1]) & ~np.append(is_blank[1:], False)
        return unnamed

    def has_total_label(self, rows: np.ndarray) -> np.ndarray:
        """Return which rows have a word such as Total or Mean among their first cells."""
        block, found = self.block, np.zeros(len(rows), dtype=bool)
        is_long = len(rows) > _MAX_LABELS_READ
        read = np.r_[:_END_ROWS, len(rows) - _END_ROWS : len(rows)] if is_long else np.arange(len(rows))
        for column in range(min(self.key + 3, len(block.columns))):
            with_text = read[block.texts[column, rows[read]]]
            texts = block.grid.columns[block.columns[column]].take(rows[with_text]).shown.tolist()
            words = {text for text in set(texts) if isinstance(text, str) and suggests_total(text[:_LONGEST_LABEL])}
            if words:
                has_word = np.array([text in words for text in texts])
                if 2 * np.count_nonzero(has_word) <= len(read):  # In most rows, the word is part of a name.
                    found[with_text[has_word]] = True
        return found

    def may_have_totals(self, rows: np.ndarray) -> bool:
        """Return whether the ends of a long table suggest totals. If not, it need not be read twice."""
        if find_totals(self.numbers(rows[:MAX_ROWS_SEARCHED])):
            return True
        for end in (rows[:_END_ROWS], rows[-_END_ROWS:][::-1]):
            values = np.abs(self.numbers(end))
            if (values[0] > np.nansum(values[1:], axis=0) / 2).any():
                return True
        return False

    def is_uncalculated(self, row: int, before: int) -> bool:
        """Return whether a formula with no saved value stands under a saved one, as a script's total does."""
        grid = self.block.grid
        unknown = (grid.uncalculated[column] for column in self.block.columns if column in grid.uncalculated)
        return any(grid.rows[row] in rows and grid.rows[before] not in rows for rows in unknown)

    def numbers(self, rows: np.ndarray) -> np.ndarray:
        """Return some rows' numbers. A column is NaN if it is unreadable, which its user will report."""
        block, grid = self.block, self.block.grid
        columns = np.flatnonzero(self.value_columns)[:_MAX_COLUMNS_ADDED].tolist()
        values = np.full((len(rows), len(columns)), np.nan, order="F")
        for position, column in enumerate(columns):
            is_value = block.values[column].take(rows)
            cells = grid.columns[block.columns[column]].take(rows[is_value])
            try:
                read = cells.to_column("", system=grid.system, spelling=grid.spelling, usual_decimal=grid.usual_decimal)
            except TrendlinesError:
                continue
            values[:, position][is_value] = read.values
        return values
