"""What an expression may use. Each sees one row, and gives the same result every time."""

FUNCTIONS: dict[str, str] = {
    signature.partition("(")[0]: signature
    for signature in (
        *("abs(x)", "sign(x)", "round(x, digits)", "floor(x)", "ceil(x)", "trunc(x)"),
        *("sqrt(x)", "cbrt(x)", "exp(x)", "ln(x)", "log(x)", "log10(x)", "log2(x)"),
        *("power(x, y)", "mod(x, y)", "least(x, y, …)", "greatest(x, y, …)", "pi()"),
        *("sin(x)", "cos(x)", "tan(x)", "asin(x)", "acos(x)", "atan(x)", "atan2(y, x)"),
        *("sinh(x)", "cosh(x)", "tanh(x)", "asinh(x)", "radians(x)", "degrees(x)"),
        *("coalesce(x, fallback)", "nullif(x, value)", "if(test, then, otherwise)"),
        *("length(text)", "lower(text)", "upper(text)", "reverse(text)", "strip_accents(text)"),
        *("trim(text)", "ltrim(text)", "rtrim(text)", "left(text, n)", "right(text, n)"),
        *("substring(text, start, n)", "strpos(text, part)", "contains(text, part)"),
        *("starts_with(text, part)", "ends_with(text, part)", "concat(text, …)"),
        *("concat_ws(separator, text, …)", "replace(text, old, new)", "translate(text, old, new)"),
        *("lpad(text, n, fill)", "rpad(text, n, fill)", "split_part(text, separator, n)"),
        *("string_split(text, separator)", "levenshtein(text, other)", "ascii(text)"),
        *("regexp_extract(text, pattern, group)", "regexp_extract_all(text, pattern)"),
        *("regexp_matches(text, pattern)", "regexp_full_match(text, pattern)"),
        *("regexp_replace(text, pattern, new)", "jaro_winkler_similarity(text, other)"),
        *("year(date)", "quarter(date)", "month(date)", "week(date)", "day(date)", "hour(date)"),
        *("minute(date)", "second(date)", "dayofweek(date)", "isodow(date)", "dayofyear(date)"),
        *("dayname(date)", "monthname(date)", "last_day(date)", "epoch(date)", "epoch_ms(x)"),
        *("date_diff('day', start, end)", "date_sub('year', start, end)"),
        *("date_part('year', date)", "date_trunc('month', date)", "make_date(year, month, day)"),
        "make_timestamp(year, month, day, hour, minute, second)",
        *("strftime(date, '%Y-%m')", "strptime(text, '%d/%m/%Y')"),
    )
}
"""The functions to offer, each with how it is called."""

_OTHER_SPELLINGS = (
    "pow ceiling fmod len char_length lcase ucase substr position instr prefix suffix split "
    "str_split regexp_split_to_array list_value list_contains like_escape ilike_escape "
    "not_like_escape not_ilike_escape try_strptime datediff datesub datepart datetrunc date_add "
    "dayofmonth weekday weekofyear isoyear decade to_years to_quarters to_months to_weeks "
    "to_days to_hours to_minutes to_seconds isnan isinf isfinite "
    "+ - * / % ** ^ & | || ^@ ~~ !~~ ~~* !~~*"
)
ALLOWED_FUNCTIONS = frozenset({*FUNCTIONS, *_OTHER_SPELLINGS.split()})

TEXT_TYPES = frozenset({"varchar", "text", "string"})
ALLOWED_TYPES = TEXT_TYPES | {
    *("int", "integer", "bigint", "smallint", "tinyint", "double", "float", "real"),
    *("decimal", "numeric", "bool", "boolean", "date", "timestamp", "datetime", "interval"),
}
"""Types with a time zone are not among them, since they depend on the machine."""

ALLOWED_NODES = frozenset(
    {"COLUMN_REF", "CONSTANT", "FUNCTION", "CASE", "CAST", "TYPE"}
    | {"COMPARISON", "CONJUNCTION", "BETWEEN"}
)
ALLOWED_OPERATORS = frozenset(
    {"OPERATOR_NOT", "OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL", "OPERATOR_COALESCE"}
    | {"OPERATOR_TRY", "COMPARE_IN", "COMPARE_NOT_IN", "ARRAY_EXTRACT", "ARRAY_SLICE"}
)

_REASONS = {
    "looks at other rows, and an expression sees only one": (
        "avg mean sum count count_star min max median mode stddev std var variance quantile first "
        "last lag lead rank row_number ntile corr string_agg list"
    ),
    "is random, so the same row would not get the same value again": (
        "random uuid uuidv4 uuidv7 gen_random_uuid setseed"
    ),
    "reads the clock, so the same row would not get the same value again": (
        "now today age ago current_date current_time current_timestamp localtime localtimestamp "
        "get_current_time get_current_timestamp transaction_timestamp"
    ),
    "reaches outside the table, and an expression may not read files or the network": (
        "read_csv read_csv_auto read_text read_blob read_parquet read_json glob getenv "
        "current_setting getvariable"
    ),
}
WHY_NOT = {name: reason for reason, names in _REASONS.items() for name in names.split()}
"""Only words a refusal: whatever is not allowed above is refused, listed here or not."""
