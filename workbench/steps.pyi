# Editors read this in place of steps.py. It is written by: python -m docs.tools.step_reference
# ruff: noqa
# fmt: off
import datetime
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from workbench.engine.step import Step
from workbench.table.table import Table

class _Step(Step):
    def apply(self, table: Table, learned: Any) -> Table: ...
    def describe(self) -> str: ...

class AddLags(_Step):
    'Give each row earlier values of a column, or their rolling mean. A row never sees its own time or a later one.'
    columns: str | Sequence[str]
    lags: Sequence[int] = ()
    windows: Sequence[int] = ()
    time: str
    by: str | Sequence[str] = ()
    unit: Literal['rows', 'seconds', 'minutes', 'hours', 'days', 'weeks', 'months', 'years'] = 'rows'
    statistics: Literal['mean', 'median', 'sum', 'min', 'max', 'deviation', 'count'] | Sequence[Literal['mean', 'median', 'sum', 'min', 'max', 'deviation', 'count']] = ('mean',)
    delay: int = 1

class Age(_Step):
    'Count the whole years from a date of birth to another date.'
    column: str
    at: str | None = None
    day: datetime.date | str = ...
    name: str | None = None

class Aggregate(_Step):
    'Replace the table with one row for each group, holding its counts, sums or means.'
    by: str | Sequence[str] = ()
    period: Literal['hour', 'day', 'week', 'month', 'quarter', 'year'] | None = None
    summaries: Any | Sequence[Any]
    skip_unreadable: bool = False

class Append(_Step):
    "Add the rows of a second table at the end. Columns are matched by name, in any letter case or order, and dates and numbers are rewritten to read as this table's do."
    table: Any
    named: Any | Sequence[Any] = ()
    new_columns: bool = True
    source_column: str | None = None

class AverageColumns(_Step):
    'Replace columns that measure much the same with their mean in each row. Cells with no number are passed over.'
    columns: str | Sequence[str]
    keep_columns: bool = False
    name: str = 'average'

class Balance(_Step):
    'Even out the classes of the training rows. New rows are marked as synthetic, and test rows stay as they are.'
    target: str | None = None
    method: Literal['weights', 'undersample', 'oversample', 'smote'] = 'weights'
    ratio: float = 1.0
    neighbours: int = 5
    seed: int = 0

class Bin(_Step):
    'Cut numbers into ranges, and label or smooth them. A value on an edge goes below it.'
    columns: str | Sequence[str]
    method: Literal['equal_width', 'equal_frequency', 'quantile', 'custom', 'valleys', 'clustering', 'tree', 'chi_merge'] = 'equal_width'
    bins: int = 4
    edges: Sequence[float] = ()
    target: str | None = None
    output: Literal['label', 'mean', 'median', 'boundary'] = 'label'
    labels: Sequence[str] = ()

class CompleteNumbers(_Step):
    'Make plain numbers of the numeric features, and put the median in each cell that holds none: a gap, a stray word or an infinity. A new column marks where those were.'
    columns: Sequence[str] = ()

class ComputeColumn(_Step):
    'Work out a new column from the others. A gap in a row leaves its result empty.'
    formula: str
    name: str | None = None
    decimals: int | None = None

class ConditionalColumn(_Step):
    'Label each row by the first condition that it meets.'
    cases: Sequence[Any]
    otherwise: str = ''
    name: str | None = None

class ConvertType(_Step):
    'Turn values into numbers, dates, true or false, or text. A cell that will not convert stays as it is.'
    columns: str | Sequence[str]
    to: Literal['number', 'date', 'true_false', 'text'] = 'number'
    decimal: Literal['.', ','] | None = None
    dates: Literal['written', 'spreadsheet', 'unix', 'unix_ms'] = 'written'
    order: Literal['dmy', 'mdy'] | None = None
    earliest_year: int | None = None

class ConvertUnits(_Step):
    "Make plain numbers in one unit, and put the unit in the column's name. Numbers in units that do not convert, such as another currency, stay as they are."
    columns: str | Sequence[str]
    unit: str
    assume: str | None = None
    drop_remarks: bool = False
    rename: bool = True

class CorrectCells(_Step):
    'Give particular cells of a column new values.'
    column: str
    rows: Sequence[int]
    before: Sequence[str]
    after: Sequence[str]

class DateFromParts(_Step):
    'Make a date from columns for its year, month and day. An impossible date is left empty.'
    year: str
    month: str
    day: str | None = None
    name: str | None = None

class DateParts(_Step):
    'Make columns for the year, the month, the day of the week or other parts of a date. A week comes with its ISO year: 30 December 2024 is in week 1 of 2025.'
    column: str
    parts: Sequence[Literal['year', 'quarter', 'month', 'month_name', 'week', 'iso_year', 'day', 'weekday', 'is_weekend', 'day_of_year', 'date', 'hour', 'minute']] = ('year', 'month')

class DateWithTime(_Step):
    'Make one column from a column of dates and a column of times of day.'
    date: str
    time: str
    name: str | None = None

class DeclareNotApplicable(_Step):
    'Say where a column is not expected to have a value. Those gaps are no longer flagged, and are never filled. No cell changes.'
    columns: str | Sequence[str]
    where: Literal['always', 'if', 'never'] = 'always'
    condition: str = ''

class DeleteColumns(_Step):
    'Remove columns from the table.'
    columns: str | Sequence[str]

class DeleteIncompleteRows(_Step):
    'Remove the rows that have a gap. Choose the target alone to remove rows without a label.'
    columns: Sequence[str] = ()

class DeleteRows(_Step):
    'Remove particular rows.'
    rows: Sequence[int]

class DeleteSparseColumns(_Step):
    'Remove the columns in which too many values are missing. The target is always kept.'
    percent: float = 50.0

class DescribeColumn(_Step):
    "Write what a column holds, for the report's data dictionary."
    column: str
    description: str

class EditCell(_Step):
    'Type a new value into one cell.'
    row: int
    column: str
    before: str | None = None
    after: str

class Encode(_Step):
    'Turn categories into numbers that a model can use.'
    columns: str | Sequence[str]
    method: Literal['one_hot', 'ordinal', 'binary', 'frequency', 'target', 'text'] = 'one_hot'
    min_count: int = 1
    max_levels: int = 50
    drop_first: bool = False
    order: Sequence[str] = ()
    positive: str | None = None
    target: str | None = None
    smoothing: float | None = None
    components: int = 30

class EncodeDates(_Step):
    'Replace each date by its days since 1970 and by the cycles that the rows cover: the season and the time of day as sines and cosines, and the weekday as columns of 1 and 0.'
    columns: Sequence[str] = ()

class Extract(_Step):
    'Copy part of each value into a new column, such as the number in “about 40 beds”.'
    column: str
    pattern: str
    names: Sequence[str] = ()

class FilterRows(_Step):
    'Keep or remove the rows that meet a condition.'
    action: Literal['keep', 'remove']
    where: Any | Sequence[Any]
    match: Literal['all', 'any'] = 'all'

class FindReplace(_Step):
    'Replace a piece of text wherever it occurs in a value. Gaps stay as they are.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    find: str
    replace: str = ''
    match_case: bool = True
    pattern: bool = False

class FollowDependency(_Step):
    'Give a cell the value that most rows with the same key have, such as the city of its postcode. A tie changes nothing, and it takes two rows to overrule a value.'
    columns: str | Sequence[str]
    determines: str
    fill: bool = True
    correct: bool = True

class Impute(_Step):
    'Fill empty cells and marks for missing with a value learned from the rest.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    method: Literal['median', 'mean', 'mode', 'constant', 'carry_forward', 'interpolate', 'knn', 'regression', 'bayesian', 'tree'] = 'median'
    value: str | None = None
    by: str | None = None
    order_by: str | None = None
    longest_gap: int | None = None
    predictors: Sequence[str] = ()
    neighbours: int = 5
    seed: int = 0
    flag: bool = False

class ItemsToColumns(_Step):
    'Make a column for each item, with 1 where the list has it and 0 where it does not.'
    column: str
    separator: str | None = None
    most: int = 50
    keep: bool = True

class ItemsToRows(_Step):
    'Give each item of a list a row of its own. The rest of the row is repeated.'
    column: str
    separator: str | None = None

class Join(_Step):
    'Add the columns of a second table to the rows with the same key, or with similar values. A row that matches several there is repeated for each.'
    table: Any
    match: Literal['equal', 'similar'] = 'equal'
    on: Any | Sequence[Any] = ()
    ignore_case: bool = False
    by: Any | Sequence[Any] = ()
    pairing: Literal['one_to_one', 'many_to_one'] | None = None
    decisions: Sequence[Any] = ()
    bring: str | Sequence[str] = ()
    shared: Literal['both', 'fill', 'overwrite'] = 'both'
    keep: Literal['all', 'matched', 'unmatched', 'both'] = 'all'

class LookUp(_Step):
    'Fetch values from a reference table, such as the city for a postcode. The rows stay as they are, and a key with two different answers gets none.'
    table: Any
    match: Literal['equal', 'similar'] = 'equal'
    on: Any | Sequence[Any] = ()
    ignore_case: bool = False
    by: Any | Sequence[Any] = ()
    pairing: Literal['one_to_one', 'many_to_one'] | None = None
    decisions: Sequence[Any] = ()
    bring: str | Sequence[str] = ()
    shared: Literal['both', 'fill', 'overwrite'] = 'both'

class LookUpValues(_Step):
    'Write into a column the value that goes with each value of another, such as the region of each city. Rows with any other value stay as they are.'
    rows: Sequence[int] | None = None
    column: str
    by: str
    mapping: Mapping[str, str]
    only_gaps: bool = False

class LumpRare(_Step):
    'Keep the commonest values, and give all the others one name. Gaps stay as they are.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    min_count: int = 2
    max_levels: int = 50
    name: str = 'Other'

class MendText(_Step):
    'Restore characters that were read in the wrong encoding (RÃ©my) or left as HTML (&amp;).'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    verbatim_too: bool = False

class MergeColumns(_Step):
    'Make one column out of several. Gaps are skipped.'
    columns: str | Sequence[str]
    take: Literal['all', 'first'] = 'all'
    separator: str = ' '
    name: str | None = None
    keep: bool = True

class MergeRows(_Step):
    'Keep one row of each group of duplicates, with any values that it should take from the others.'
    rows: Sequence[int]
    groups: Sequence[int]
    keep: Literal['first', 'last', 'newest', 'most_complete'] = 'first'
    newest_by: str | None = None
    fill: Sequence[str] = ()
    take: Mapping[str, int] = ...

class MoveValues(_Step):
    'Put values that were entered in the wrong column into the right one.'
    rows: Sequence[int] | None = None
    column: str
    to: str
    action: Literal['move', 'swap'] = 'move'
    where: Any | Sequence[Any] = ()
    match: Literal['all', 'any'] = 'all'

class NumberRows(_Step):
    'Add a first column that numbers the rows in their present order. Once the table is split, the training rows are numbered first, so that their numbers say nothing of the test rows.'
    name: str | None = None
    start: int = 1

class Pca(_Step):
    "Replace columns of numbers with their principal components: a few new columns that hold most of their variance. A cell with no number counts as its column's mean."
    columns: str | Sequence[str]
    keep_columns: bool = False
    variance: float = 0.95
    components: int | None = None
    standardise: bool = True

class PerturbDates(_Step):
    'Move dates by a random number of days. The dates in a row move together, so the time between them stays true. A cell that holds no date is emptied.'
    columns: str | Sequence[str]
    days: int = 30
    per: str | None = None
    seed: int = 0

class PerturbNumbers(_Step):
    'Move each number up or down at random, so that it cannot be looked up. Totals and means stay about the same. A cell that holds no number is emptied.'
    columns: str | Sequence[str]
    amount: float = 5
    measure: Literal['percent', 'units'] = 'percent'
    seed: int = 0

class Pivot(_Step):
    'Make the table wide: each value of one column becomes a column of its own.'
    names_from: str
    values_from: str
    by: str | Sequence[str] = ()
    summary: Literal['rows', 'sum', 'mean', 'median', 'min', 'max', 'deviation', 'count', 'distinct', 'first', 'last', 'mode', 'list'] | None = None
    skip_unreadable: bool = False

class Pseudonymise(_Step):
    'Replace names or other identifiers with arbitrary ids. A value gets the same id wherever it occurs in the chosen columns.'
    columns: str | Sequence[str]
    prefix: str = 'ID-'
    seed: int = 0

class Recase(_Step):
    'Write every value in one letter case. Title Case keeps McAllen, IBM and van as they are.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    case: Literal['title', 'sentence', 'lower', 'upper'] = 'title'

class RemoveDuplicates(_Step):
    'Keep one of each set of rows that are exactly alike.'
    rows: Sequence[int] | None = None
    columns: Sequence[str] = ()
    keep: Literal['first', 'last'] = 'first'

class RemoveGuards(_Step):
    'Remove what another program wrote to keep a spreadsheet from changing a cell: ="00417" becomes 00417, and \'-47.10 becomes -47.10.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None

class RemoveNonRecords(_Step):
    'Remove totals, footnotes and repeated headers. They are recognised as a file is read, so a recipe finds them in the next file too, however many there are and wherever they stand.'
    totals: bool = True
    footnotes: bool = True
    headers: bool = True
    units: bool = False
    column: str | None = None
    labels: Sequence[str] = ()
    only_rows: Sequence[int] | None = None

class RemoveRedundant(_Step):
    'Of each pair of number features that say much the same, delete the one that tells less about the target, or else the later one.'
    target: str | None = None
    columns: Sequence[str] = ()
    threshold: float = 0.9

class RenameColumn(_Step):
    'Give a column another name.'
    column: str
    name: str

class RenameItems(_Step):
    'Rename items inside lists such as “latex; pollen”. An empty new name removes the item.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    separator: str | None = None
    mapping: Mapping[str, str]

class ReorderColumns(_Step):
    'Put the columns in another order.'
    columns: str | Sequence[str]

class ReplaceValues(_Step):
    'Replace whole values with others, such as a misspelling with the right spelling.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    mapping: Mapping[str, str]

class RestoreMeanings(_Step):
    'Read columns as a recipe says, where this file alone would suggest another type, unit or day order. No cell changes.'
    meanings: Mapping[str, Any]

class RoundNumbers(_Step):
    'Round numbers, with halves going away from zero. Other cells stay as they are.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    decimals: int = 0

class SampleRows(_Step):
    'Keep a sample of the training rows. Test rows all stay.'
    method: Literal['without_replacement', 'with_replacement', 'stratified', 'cluster'] = 'without_replacement'
    column: str | None = None
    share: float = 0.5
    size: int | None = None
    seed: int = 0

class Scale(_Step):
    'Shift and stretch numbers so that no column outweighs the others by its unit.'
    columns: str | Sequence[str]
    method: Literal['min_max', 'z_score', 'robust', 'decimal', 'divide', 'log'] = 'min_max'
    low: float = 0.0
    high: float = 1.0
    mean: float | None = None
    deviation: float | None = None
    quartiles: Literal['halves', 'linear'] = 'halves'
    divisor: float | None = None

class SelectFeatures(_Step):
    'Keep the features that tell most about the target, and delete the other features.'
    target: str | None = None
    columns: Sequence[str] = ()
    method: Literal['correlation', 'variance', 'chi_squared', 'mutual_information', 'forward', 'backward', 'recursive', 'tree_importance', 'lasso'] = 'mutual_information'
    model: Literal['k_nn', 'linear', 'tree'] = 'k_nn'
    keep: int = 5
    seed: int = 0

class SetMeaning(_Step):
    "Say how a column's values are to be read. No cell changes."
    columns: str | Sequence[str]
    type: Literal['text', 'number', 'date'] | None = None
    attribute: Literal['nominal', 'symmetric_binary', 'asymmetric_binary', 'ordinal', 'interval', 'ratio'] | None = None
    role: Literal['feature', 'target', 'identifier', 'ignored'] | None = None
    decimal: Literal['.', ','] | None = None
    date_order: Literal['dmy', 'mdy'] | None = None
    earliest_year: int | None = None
    missing: Sequence[str] | None = None
    levels: Sequence[str] | None = None

class SetMissing(_Step):
    'Empty the cells that hold a mark such as N/A or -999.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    values: Sequence[str]

class SetValues(_Step):
    'Write a value, or the result of a formula, into a column. Where the formula has no result, the cell stays as it is.'
    rows: Sequence[int] | None = None
    column: str
    to: Literal['value', 'formula'] = 'value'
    value: str = ''
    formula: str | None = None
    where: Any | Sequence[Any] = ()
    match: Literal['all', 'any'] = 'all'

class SmoothByRegression(_Step):
    'Replace each number with its place on a line or curve fitted against another column.'
    columns: str | Sequence[str]
    predictor: str
    degree: int = 1

class SortRows(_Step):
    'Put the rows in order for good. Rows that tie keep their order, and gaps come last.'
    by: Any | Sequence[Any]

class Split(_Step):
    'Divide the rows into a training part, which later steps learn from, and a test part.'
    method: Literal['holdout', 'repeated_holdout', 'k_fold', 'leave_one_out', 'by_group', 'group_k_fold', 'by_time', 'by_value'] = 'holdout'
    column: str | None = None
    test_value: str | None = None
    test_share: float = 0.2
    folds: int = 5
    fold: int = 1
    stratify: str | None = None
    seed: int = 0
    after: Sequence[Mapping[str, Any]] | None = None

class SplitColumn(_Step):
    'Cut each value into pieces, with a new column for each. Nothing is lost: whatever is left over stays in the last piece.'
    column: str
    by: Literal['separator', 'pattern', 'length'] = 'separator'
    separator: str = ','
    length: int = 1
    from_end: bool = False
    pieces: int = 2
    names: Sequence[str] = ()
    keep: bool = True

class StandardiseAddresses(_Step):
    "Shorten or spell out the kind of street, the direction and the unit in English street addresses, as the US Postal Service does. The street's own name stays as it is."
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    to: Literal['short', 'long'] = 'short'

class StandardiseCodes(_Step):
    'Give email addresses, postal codes or ids such as ISBNs and IBANs their usual spacing and letter case. Invalid values stay as they are.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    kind: str

class StandardiseCountries(_Step):
    'Write every country one way, from its code or its name in any of seven languages. Groups such as World, and what is unknown or ambiguous, stay as they are.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    to: Literal['name', 'alpha_2', 'alpha_3', 'numeric'] = 'name'
    misspelt_too: bool = True

class StandardiseCurrencies(_Step):
    'Write every currency as its ISO 4217 code or its name. A sign that several currencies share, such as $, stays as it is.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    to: Literal['code', 'name'] = 'code'
    misspelt_too: bool = True

class StandardiseDates(_Step):
    "Write every date in one format. Impossible and ambiguous dates stay as they are, and a two-digit year gets no century unless you or the column's other dates settle it."
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    order: Literal['dmy', 'mdy'] | None = None
    earliest_year: int | None = None
    format: str = 'YYYY-MM-DD'

class StandardiseFeatures(_Step):
    'Turn the amounts that are not scaled yet into z-scores which outliers cannot distort, and draw in those beyond three deviations. Their order is kept.'
    columns: Sequence[str] = ()

class StandardiseLanguages(_Step):
    'Write every language as its English name or its ISO 639 code. Others stay as they are.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    to: Literal['name', 'code'] = 'name'
    misspelt_too: bool = True

class StandardiseMonths(_Step):
    'Write every month in English, from its number or its name in any of seven languages.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    to: Literal['name', 'short'] = 'name'
    misspelt_too: bool = True

class StandardiseNumbers(_Step):
    'Make plain numbers, with no thousands marks, currency sign or unit. Other cells stay.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    decimal: Literal['.', ','] | None = None
    keep_units: bool = False

class StandardisePhones(_Step):
    'Write every phone number one way. Extensions are kept, and so is the calling code of a foreign number. What is not a whole number stays as it is.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    region: str | None = None
    to: Literal['e164', 'international', 'national'] = 'e164'

class StandardiseStates(_Step):
    'Write the states or provinces of one country one way. Other values stay as they are.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    to: Literal['code', 'name', 'iso'] = 'code'
    misspelt_too: bool = True
    country: str = 'US'

class StandardiseTimes(_Step):
    'Write every time of day on one clock. Impossible and ambiguous times stay as they are.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    clock: Literal['21:30', '9:30 PM', '9:30 pm', '9:30 p.m.', '9:30PM', '9:30pm'] = '21:30'

class StandardiseWeekdays(_Step):
    'Write every day of the week in English, from its name in any of seven languages.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    to: Literal['name', 'short'] = 'name'
    misspelt_too: bool = True

class Transpose(_Step):
    'Turn the table on its side: each row becomes a column, and each column a row.'
    names_from: str | None = None

class TreatOutliers(_Step):
    'Cap, empty or remove values that lie far from the rest. Test rows are never removed.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    rule: Literal['iqr', 'z_score', 'robust_z', 'mahalanobis', 'isolation_forest', 'clusters'] = 'iqr'
    threshold: float | None = None
    by: str | None = None
    quartiles: Literal['halves', 'linear'] = 'halves'
    clusters: int = 3
    seed: int = 0
    action: Literal['cap', 'set_missing', 'remove'] = 'cap'
    except_rows: Sequence[int] | None = None

class Trim(_Step):
    'Remove spaces around values, and invisible characters within them.'
    columns: str | Sequence[str]
    rows: Sequence[int] | None = None
    inside: bool = True
    verbatim_too: bool = False

class Unpivot(_Step):
    'Make the table long: the chosen columns become rows, each with a name and a value.'
    columns: str | Sequence[str]
    names_to: str | None = None
    values_to: str | None = None
    keep_gaps: bool = True
