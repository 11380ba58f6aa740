"""Commands that mine and apply quality rules."""

import sys
from collections.abc import Iterable
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from cli import options
from cli.console import Commands, print_table, progress_bar
from resources.messages import UserError, _

if TYPE_CHECKING:
    from acquisition.formats.options import ImportOptions
    from analysis.quality.rules import MinedRules

_SHOWN = 30
_FIELDS = (
    "antecedent",
    "consequent",
    "support",
    "confidence",
    "lift",
    "count",
    "corrected_p",
    "key",
)


def _option(metavar: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text)


TablePath = Annotated[
    Path, Argument(metavar="TABLE", help=_("A CSV or Excel file, or a folder of sessions."))
]
Sheet = Annotated[str | None, _option("NAME", _("An Excel sheet; by default the largest."))]
Names = list[str] | None


@options.reads_files("encoding", "decimal")
def mine(
    path: TablePath,
    min_support: Annotated[
        float | None, _option("F", _("The least share of all rows, from 0 to 1."))
    ] = None,
    min_confidence: Annotated[float, _option("F", _("From 0 to 1."))] = 0.8,
    min_lift: Annotated[float, _option("F", _("The least lift."))] = 0,
    max_p: Annotated[float, _option("F", _("The largest corrected p, such as 0.05."))] = 1,
    consequent: Annotated[
        Names, _option("TEXT", _("A column or value to explain; repeatable."))
    ] = None,
    antecedent: Annotated[
        Names, _option("TEXT", _("A column or words that the conditions must have; repeatable."))
    ] = None,
    outcome: Annotated[
        Names, _option("COLUMN", _("Never offer this column as a cause; repeatable."))
    ] = None,
    condition: Annotated[
        Names, _option("COLUMN", _("Offer this column as a cause after all; repeatable."))
    ] = None,
    ignore: Annotated[Names, _option("COLUMN", _("Leave this column out; repeatable."))] = None,
    columns: Annotated[Path | None, _option("TOML", _("Roles, bins and limits to use."))] = None,
    save_columns: Annotated[
        Path | None, _option("TOML", _("Write the roles, bins and limits, to edit them."))
    ] = None,
    export: Annotated[Path | None, _option("FILE", _("Write all rules to .csv or .xlsx."))] = None,
    out: Annotated[Path | None, _option("MODEL", _("Store the key rules, to flag rows."))] = None,
    store_all: Annotated[bool, Option("--store-all", help=_("Store every rule."))] = False,
    settings: Annotated[
        Names, _option("K=V", _("A setting, such as max_conditions=4; repeatable."), "--set")
    ] = None,
    sheet: Sheet = None,
    *,
    reading: ImportOptions,
    json: options.Json = False,
) -> None:
    from acquisition.formats.sheets import check_sheet_path
    from analysis.quality import mining
    from analysis.quality.columns import Column, check_columns_path, read_columns, write_columns
    from analysis.quality.reading import open_table
    from analysis.quality.settings import MiningSettings
    from analysis.quality.stored import store_rules
    from analysis.review.store import check_new_model
    from analysis.rule_set import export_rules
    from configs.settings import validate

    values: dict[str, Any] = {"min_support": min_support, "min_confidence": min_confidence}
    if any(share is not None and 1 < share <= 100 for share in values.values()):
        raise UserError(_("Support and confidence are shares from 0 to 1: write 80 % as 0.8."))
    values |= {"min_lift": min_lift, "max_p": max_p}
    values |= {"consequents": consequent or [], "antecedents": antecedent or []}
    chosen = validate(MiningSettings, values | options.pairs(settings, "--set"), _("Options"))
    given = read_columns(columns) if columns else []
    for role, names in (("outcome", outcome), ("condition", condition), ("ignore", ignore)):
        given += [validate(Column, {"name": n, "role": role}, _("Options")) for n in names or []]
    if export:
        check_sheet_path(export, [path])
    if save_columns:
        check_columns_path(save_columns, [path])
    if out:
        check_new_model(out)
    with progress_bar() as progress:
        table = open_table(path, reading, sheet, progress.part(0, 0.3))
        rules = mining.mine(table, chosen, given, progress.part(0.3, 0.8))
        notes = list(rules.notes)
        if save_columns:
            write_columns(save_columns, rules.columns)
            notes.append(_("Saved the columns as {file}").format(file=save_columns))
        if export:
            export_rules(rules.listing, export, progress.part(0.8, 1))
            notes.append(_("Wrote {count:,} rules to {file}").format(count=len(rules), file=export))
        if out:
            store_rules(stored := rules if store_all else rules.fit_to_flag(), out)
            notes.append(_("Stored {count:,} rules as {file}").format(count=len(stored), file=out))
    if json:
        about = {"rows": rules.rows, "simulated": rules.simulated, "notes": notes}
        described = [column.model_dump(exclude_none=True) for column in rules.columns]
        records = (
            dict(zip(_FIELDS, (left, right, *figures, key), strict=True))
            for (left, right, figures), key in zip(
                rules.records(), rules.is_key.tolist(), strict=True
            )
        )
        _print_streamed("rules", records, about | {"columns": described})
    else:
        _print_rules(rules)
        print(*notes, sep="\n")


@options.reads_files("encoding", "decimal")
def flag(
    model: Annotated[Path, Argument(help=_('Rules stored by "mine --out".'))],
    path: TablePath,
    export: Annotated[
        Path | None, _option("FILE", _("Write every row with its flag to .csv or .xlsx."))
    ] = None,
    sheet: Sheet = None,
    *,
    reading: ImportOptions,
    json: options.Json = False,
) -> None:
    from acquisition.formats.sheets import check_sheet_path
    from analysis.quality.flags import export_flags, flag_rows
    from analysis.quality.reading import open_table
    from analysis.quality.stored import load_rules

    if export:
        check_sheet_path(export, [model, path])
    rules = load_rules(model)
    with progress_bar() as progress:
        table = open_table(path, reading, sheet, progress.part(0, 0.4))
        flags = flag_rows(rules, table, progress.part(0.4, 0.6))
        if export:
            export_flags(flags, table, export, progress.part(0.6, 1))
    at_risk, notes, confidence = flags.at_risk, [*table.notes, *rules.notes], rules.confidence

    def describe(row: int) -> dict[str, Any]:
        left, right = rules.sides(rule := flags.rule[row])
        return {
            "row": row + 1,
            **({"session": str(table.sessions[row])} if table.sessions else {}),
            "line": int(table.lines[row]),
            "antecedent": [item.text for item in left],
            "consequent": [item.text for item in right],
            "confidence": float(confidence[rule]),
        }

    if json:
        about = {"rows": len(table), "incomplete": (flags.unchecked + 1).tolist(), "notes": notes}
        _print_streamed("flagged", map(describe, at_risk.tolist()), about)
        return
    shown = sorted(at_risk, key=lambda row: -confidence[flags.rule[row]])[:_SHOWN]
    rows = [
        [
            table.sessions[row].name if table.sessions else table.lines[row],
            *rules.words(flags.rule[row])[::-1],
            f"{confidence[flags.rule[row]]:.3f}",
        ]
        for row in shown
    ]
    if rows:
        place = _("Session") if table.sessions else _("Line")
        print_table([place, _("Risk"), _("Because"), _("Confidence")], rows, left=3)
    print(*flags.in_words(table), sep="\n")
    if len(at_risk) > _SHOWN and not export:
        notes.append(_("Use --export FILE or --json to see them all."))
    print(*notes, sep="\n", end="\n" if notes else "")


def _print_streamed(key: str, records: Iterable[object], rest: dict[str, Any]) -> None:
    """One JSON object, without holding a million records in memory."""
    sys.stdout.write(f'{{"{key}": [')
    sys.stdout.writelines(", " * (n > 0) + dumps(record) for n, record in enumerate(records))
    print("], " + dumps(rest)[1:])


def _print_rules(rules: MinedRules) -> None:
    from analysis.quality.rules import measures

    shown = rules.take(slice(_SHOWN))
    rows = [
        [*shown.words(row), f"{support:.3g}", f"{sure:.3f}", f"{lift:.1f}", n, f"{p:.1g}"]
        for row, (_left, _right, (support, sure, lift, n, p)) in enumerate(shown.records())
    ]
    if rows:
        print_table([_("If"), _("Then"), *(measure.title for measure in measures())], rows, left=2)
    summary = _("{count:,} rules from {rows:,} rows.")
    if rules.simulated:
        summary = _("{count:,} rules from {rows:,} rows of simulated data.")
    print(summary.format(count=len(rules), rows=rules.rows))
    if keys := int(rules.is_key.sum()):
        print(
            _("The first {count} are key rules: each explains rows of its own.").format(count=keys)
        )
    if len(rules) > _SHOWN:
        print(_("Use --export FILE or --json to see them all."))


COMMANDS: Commands = [
    ("mine", mine, _("Find quality rules in a table or a library.")),
    ("flag", flag, _("Apply stored quality rules, and flag the rows at risk.")),
]
