"""Reading the model's rows as equations: their options, their tables, and what each defines."""

from dataclasses import dataclass, replace

from see_addin.cells import key_of
from see_addin.engine.model import Model
from see_addin.expressions.parser import Vocabulary, parse
from see_addin.expressions.solve import subject
from see_addin.expressions.tokens import split_list
from see_addin.expressions.tree import Variable, variables
from see_addin.options.base import Entry, Row
from see_addin.options.registry import read_options
from see_addin.options.results import Fit
from see_addin.options.spec import Spec
from see_addin.problems import Problems, SeeError, did_you_mean
from see_addin.tables.frame import Frame
from see_addin.tables.table import Table


@dataclass
class Equation:
    """A row on its way through a run. ``spec`` and ``fit`` stay None if an error stops it before them."""

    row: Row
    table: Table
    targets: list[Variable]
    spec: Spec | None = None
    fit: Fit | None = None

    def has(self, code: str) -> bool:
        return self.spec is not None and self.spec.has(code)

    @property
    def kind(self) -> str:
        return self.spec.method.kind if self.spec else ""

    @property
    def forecasts(self) -> bool:
        return self.table.axis is not None and not self.has("TRY") and not self.has("HIST")

    @property
    def fills_history(self) -> bool:
        return self.kind == "identity" and not self.has("TRY")


def read_equations(model: Model, problems: Problems) -> list[Equation]:
    """Rows on one table share a frame, and a vocabulary of its series and of all their Ys."""
    shared: dict[str, tuple[Frame, dict[str, str]]] = {}
    equations = []
    seed = 0
    with problems.at(None):
        seed = model.settings.seed
    for row in map(_with_identity_moved, model.rows):
        table, options = model.data, None
        with problems.at(row.option.cell):
            method, arguments = read_options(row.option.text if row.readable else "")
            if "DATA" in arguments:
                table = model.table(arguments["DATA"][0].strip("\"'"))
            options = (method, arguments) if row.readable else None
        if table.grid.name not in shared:
            shared[table.grid.name] = Frame(table, problems), {key: s.name for key, s in table.series.items()}
        frame, names = shared[table.grid.name]
        vocabulary = Vocabulary(names, table.axis, table.grid.name)
        equation = Equation(row, table, [])
        with problems.at(row.y.cell):
            equation.targets = _targets(row.y.text, vocabulary)
            names.update({target.key: target.name for target in equation.targets})
            equation.spec = options and Spec(row, *options, frame, vocabulary, seed=seed)
        equations.append(equation)
    _refuse_double_definitions(equations, problems)
    _refuse_unknown_ys(equations, problems)
    for equation in equations:
        _refuse_stray_terms(equation, problems)
    return equations


def _with_identity_moved(row: Row) -> Row:
    """A formula typed as text with its leading =, under Option Type or as the only X, is an identity."""
    option = row.option.text
    if not option and len(row.x) == 1 and row.x[0].text.startswith("="):
        return replace(row, option=row.option._replace(text="="))
    if not row.x and option.startswith("=") and len(option) > 1 and "$" not in option:
        return replace(row, option=row.option._replace(text="="), x=[Entry(option, row.option.cell, "X1")])
    return row


def _targets(text: str, vocabulary: Vocabulary) -> list[Variable]:
    """The variables that a Y cell defines, which need not be on the data sheet."""
    key = key_of(text)
    if key in vocabulary.names or key in ("time", "trend"):
        return [Variable(key, vocabulary.names.get(key, text))]
    lenient = replace(vocabulary, unknown=lambda name: Variable(key_of(name), name))
    return [subject(parse(item, lenient)) for item in split_list(text)]


def _refuse_double_definitions(equations: list[Equation], problems: Problems) -> None:
    first: dict[tuple[str, str, str], Equation] = {}
    for equation in equations:
        roles = ["forecast"] * equation.forecasts + ["history"] * equation.fills_history
        for target, role in ((target, role) for target in equation.targets for role in roles if equation.spec):
            earlier = first.setdefault((equation.table.grid.name, target.key, role), equation)
            if earlier is not equation:
                problems.error(
                    f"{target.name} is defined twice: here and at {earlier.row.y.cell}.",
                    "Delete one row, or mark it $TRY (a rival) or $HIST (an identity for history alone).",
                    equation.row.y.cell,
                )


def _refuse_unknown_ys(equations: list[Equation], problems: Problems) -> None:
    """Only an identity can make a variable that has no data."""
    makers = [equation for equation in equations if equation.fills_history or not equation.spec]
    made = {(equation.table.grid.name, target.key) for equation in makers for target in equation.targets}
    for equation in equations:
        table = equation.table
        for target in equation.targets if equation.spec and equation.kind != "identity" else ():
            if target.key not in table.series and (table.grid.name, target.key) not in made:
                suggestion = did_you_mean(target.name, (series.name for series in table.series.values()))
                remedy = suggestion or "Add its history there, or define it with a $HIST row."
                problems.error(f"{target.name} is not on the {table.grid.name} sheet.", remedy, equation.row.y.cell)
                equation.spec = None


def _refuse_stray_terms(equation: Equation, problems: Problems) -> None:
    """A term under no header would be left out of the equation unseen. A note there is harmless."""
    for entry in equation.row.strays if equation.spec else ():
        assert equation.spec
        if entry.text.startswith("$"):
            problems.error(f"{entry.text} is outside the Option Type column.", "Move it to that cell.", entry.cell)
            continue
        try:
            node = equation.spec.parse(entry.text)
        except SeeError:
            continue
        if variables(node) or entry.text[0].isalpha():
            remedy = "Type X and a number above it, or move it away."
            problems.error(f"{entry.text} looks like a term, but its column has no X header.", remedy, entry.cell)
