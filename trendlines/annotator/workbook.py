"""One workbook or CSV file, from its bytes to its records and its annotated bytes. It writes no file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from trendlines.annotator.adding import Adder
from trendlines.annotator.options import Options
from trendlines.annotator.review import Review
from trendlines.annotator.summary_rows import summary_rows
from trendlines.core.errors import TrendlinesError, choose_from
from trendlines.core.findings import Finding
from trendlines.core.text import printable, quoted
from trendlines.reports import summary, summary_mark
from trendlines.xlsx.charts import Chart, Series, chart_frames
from trendlines.xlsx.workbook import Workbook, open_workbook, read_file

_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat")


class Outcome(NamedTuple):
    records: list[dict[str, Any]]
    passed_over: list[str]  # Sentences that do not name the file, and are safe to print.
    output: bytes | None  # None without `write`, and for a CSV file under add="none".
    changed: bool = False  # Whether the output differs from the input.
    matched: bool = True  # False if nothing here has the names given as sheet, chart and series.


def process(source: Path | bytes, name: str, options: Options, *, write: bool) -> Outcome:
    """`name` is the file in records and messages. Its suffix says whether text is a CSV file or a broken workbook."""
    data = read_file(source, name)
    if not name.lower().endswith(_TEXT_SUFFIXES) or data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        job = _Job(open_workbook(data, name), options)
        if job.workbook.is_signed and (write or options.add != "none"):
            cause = "is digitally signed, and any change would break the signature"
            raise TrendlinesError(job.workbook.name, cause, "Use inspect, or annotate a copy saved without it")
        job.choose()
        return job.finish(name, data, write)
    if options.add == "none":
        return Outcome([], ["A CSV file has no charts. trendlines fit or annotate fits its columns."], None)
    from trendlines.annotator.csv_workbook import workbook_from_csv

    workbook, selection = workbook_from_csv(data, name, options)
    job = _Job(workbook, options)
    job.chart_table(selection)
    return job.finish(name, None, write)


class _Job:
    def __init__(self, workbook: Workbook, options: Options) -> None:
        self.workbook, self.options = workbook, options
        self.review = Review(workbook)
        self.passed_over: list[str] = []
        self.adder = Adder(self.review, options, self.passed_over.append)
        self.frames = chart_frames(workbook)
        self.charts = [Chart(workbook, *frame[:3]) for frame in self.frames if not frame.is_extended]
        self.own_sheet = summary_mark.find_own_sheet(workbook)
        self.table_findings: dict[Series, Sequence[Finding]] = {}
        self.matched = True

    def choose(self) -> None:
        options = self.options
        chosen = [] if options.names_columns else self._named_series()
        names_only_a_sheet = options.chart is None and options.series is None
        has_named_sheet = options.sheet is None or self.workbook.find_sheet(options.sheet)
        lacks_charts = not self.frames or (options.sheet is not None and not any(chosen))
        if options.add != "none" and names_only_a_sheet and has_named_sheet and (options.names_columns or lacks_charts):
            from trendlines.annotator.table_charts import select_table

            if selection := select_table(self.workbook, options, self.passed_over.append):
                self.chart_table(selection)
            return
        if options.names_place and not any(chosen) and not (names_only_a_sheet and has_named_sheet):
            self.matched = False
            self.passed_over.append(self._nothing_named())
        every = [series for chart in self.charts for series in chart.series]
        may_add = options.add == "all" or (options.add == "auto" and options.names_place)
        if options.add == "auto" and not may_add:
            may_add = not any(series.trendlines for series in every)
            bare = sum(series.allows_trendlines and not series.trendlines for series in every)
            if not may_add and (bare or options.names_curve):
                what = f"{bare:,} series without one gained none" if bare else "none was added"
                remedy = "Name some with --sheet, --chart or --series, or use --add all"
                self.passed_over.append(f"The workbook has trendlines already, so {what}. {remedy}.")
        for frame in self.frames if may_add and not options.names_place else ():
            if frame.is_extended:
                place = f"Chart {quoted(frame.name)} on {quoted(frame.sheet.name)}"
                self.passed_over.append(f"{place}: Excel allows no trendline on this type of chart.")
        self._edit(chosen, may_add)

    def chart_table(self, selection: Any) -> None:
        from trendlines.annotator.table_charts import add_table_charts

        self.own_sheet, series = add_table_charts(self.review, self.own_sheet, self.charts, selection, self.options)
        self.charts += [one.chart for one in series if one.chart not in self.charts]
        self.table_findings = dict.fromkeys(series, selection.findings)
        self._edit([[one] for one in series], may_add=True)

    def _edit(self, chosen: list[list[Series]], may_add: bool) -> None:
        self._read_ahead_for_reports()
        chosen = [group for group in chosen if group]
        candidates = [self.adder.candidates(group[0].chart, group) for group in chosen] if may_add else []
        for group in chosen if self.options.show_labels else ():
            self.adder.show_labels(group)
        for group in candidates:
            self.adder.add(group)

    def _read_ahead_for_reports(self) -> None:
        every = [series for chart in self.charts for series in chart.series if series.allows_trendlines]
        drawn = [series for series in every if series.trendlines]
        needs_all = self.options.add == "all" or self.options.names_place or (self.options.add == "auto" and not drawn)
        self.review.sources.read_ahead(every if needs_all else drawn)

    def _named_series(self) -> list[list[Series]]:
        """For each chart that the options name."""
        options, sources, charts = self.options, self.review.sources, self.charts
        if options.names_place:
            self._read_ahead_for_reports()
        if options.sheet is not None:
            sheet = self.workbook.find_sheet(options.sheet)

            def plots_sheet(chart: Chart) -> bool:
                areas = (area for series in chart.series for area in sources.areas(series.y) or ())
                return sheet is not None and any(area.sheet == sheet.name for area in areas)

            charts = [chart for chart in charts if chart.sheet == sheet] or list(filter(plots_sheet, charts))
        if options.chart is not None:
            charts = [c for c in charts if _is_among(options.chart, sources.chart_name(c), c.name, c.part)]
        if options.series is None:
            return [chart.series for chart in charts]
        return [[one for one in c.series if _is_among(options.series, sources.series_name(one))] for c in charts]

    def _nothing_named(self) -> str:
        sources, options = self.review.sources, self.options
        known = {
            "sheet": [sheet.name for sheet in self.workbook.sheets],
            "chart": [name for chart in self.charts for name in (sources.chart_name(chart), chart.name)],
            "series": [sources.series_name(series) for chart in self.charts for series in chart.series],
        }
        for option, names in known.items():
            wish = getattr(options, option)
            if wish is not None and not _is_among(wish, *names):
                remedy = f" {printable(choose_from(wish, [name[:60] for name in names]))}." if names else ""
                return f"There is no {option} {quoted(wish)}.{remedy}"
        return "No series is on that sheet and chart together. Leave one of the names out."

    def finish(self, name: str, original: bytes | None, write: bool) -> Outcome:
        workbook = self.workbook
        their_sheets = [sheet for sheet in workbook.worksheets if sheet != self.own_sheet]
        reviewed = self.review.trendlines(self.charts, their_sheets)
        records = [self.review.record(one, name) for one in reviewed]
        output = original if write else None
        # A summary whose trendlines were all deleted is brought up to date too, but none is made for nothing.
        if write and (reviewed or original is None or (self.own_sheet and not self.table_findings)):
            if self.own_sheet is None and (kept := next(filter(summary_mark.has_our_name, workbook.sheets), None)):
                self.passed_over.append(f"The sheet {quoted(kept.name)} was made or edited by a person, so it stays.")
            for chart in self.charts:
                if chart.is_changed:
                    chart.xml.write()
            summary.write_summary(workbook, self.own_sheet, summary_rows(reviewed, records, self.review.sources))
            output = workbook.package.save()
        # The sheet leaves these out, because a later run sees only the chart and must write the same sheet.
        for one, record in zip(reviewed, records, strict=True):
            record["findings"] += [finding._asdict() for finding in self.table_findings.get(one.series, ())]
        return Outcome(records, self.passed_over, output, write and output is not original, self.matched)


def _is_among(wish: str, *names: str) -> bool:
    return " ".join(wish.casefold().split()) in (" ".join(name.casefold().split()) for name in names)
