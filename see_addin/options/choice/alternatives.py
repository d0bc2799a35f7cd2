"""An expression as it reads for one alternative: ``{}`` in a name is its label, and so is ALT."""

from dataclasses import replace

from see_addin.cells import Cell, as_text, key_of
from see_addin.expressions.parser import parse
from see_addin.expressions.tree import Call, Category, Node, Number, Text, Variable, rewrite
from see_addin.options.choice.labels import Labels
from see_addin.options.spec import Spec, located
from see_addin.problems import SeeError

# No name has a key with spaces around it.
_ALT = Variable(" alt ", "ALT")


def for_each(spec: Spec, text: str, cell: Cell, labels: Labels, wanted: list[int]) -> list[Node]:
    """The tree for each wanted alternative. Tests of ALT are settled, so a branch not taken may name anything."""

    def unknown(name: str) -> Node:
        if key_of(name) == "alt":
            return _ALT
        return Variable(key_of(name), name) if "{}" in name else spec.parse(f"[{name}]", cell)

    with located(cell):
        tree = parse(text.removeprefix("="), replace(spec.vocabulary, unknown=unknown))
        return [_filled(spec, _settled(tree, labels, number), labels, number) for number in wanted]


def _settled(node: Node, labels: Labels, number: int) -> Node:
    if isinstance(node, Category):
        return Category(_settled(node.of, labels, number), node.base)
    if not isinstance(node, Call):
        return node
    function, args = node.function, tuple(_settled(arg, labels, number) for arg in node.args)
    if function in ("=", "<>") and _ALT in args and isinstance(other := args[args[0] == _ALT], Text | Number):
        return Number(float((labels.number(as_text(other.value), "ALT") == number) == (function == "=")))
    truths = [bool(arg.value) for arg in args if isinstance(arg, Number)]
    if function == "IF" and isinstance(args[0], Number):
        return args[1 if args[0].value else 2]
    if (function in ("AND", "*") and False in truths) or (function == "OR" and True in truths):
        return Number(float(function == "OR"))
    if function in ("AND", "OR", "NOT") and len(truths) == len(args):
        return Number(float(truths[0] != (function == "NOT")))
    return Call(function, args)


def _filled(spec: Spec, tree: Node, labels: Labels, number: int) -> Node:
    names, label = spec.vocabulary.names, labels.names[number]

    def fill(leaf: Node) -> Node:
        if leaf == _ALT:
            return Text(label)
        if not isinstance(leaf, Variable) or leaf.key in names:
            return leaf
        spellings = [leaf.name.replace("{}", text) for text in (label, labels.codes[number])]
        for key in map(key_of, spellings):
            if key in names:
                return Variable(key, names[key], leaf.lag)
        raise SeeError(
            f"{spellings[0]}, which {leaf.name} stands for with {label}, is not on the {spec.vocabulary.sheet} sheet.",
            f'Add it, or give {label} a value of its own, as in IF(ALT="{label}", 0, {leaf.name}).',
        )

    return rewrite(tree, fill)
