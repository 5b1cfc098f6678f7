"""Parses Gmail's query words. Anything typed gives a tree or a named fault: stray quotes and brackets are forgiven."""

import re
from typing import NamedTuple, TypeAlias

from radlayer.errors import Problem

MAX_LENGTH, MAX_TERMS, MAX_DEPTH = 1_000, 60, 8

TEXT_OPERATORS = ("from", "to", "cc", "subject", "filename")
DATE_OPERATORS = ("after", "before", "newer_than", "older_than")
OPERATORS = (*TEXT_OPERATORS, "bcc", "has", "is", "in", "label", *DATE_OPERATORS, "kind", "account")
_ALIASES = {"newer": "after", "since": "after", "older": "before", "folder": "in"}
_NOT_OPERATORS = frozenset(["http", "https", "mailto", "re", "fw", "fwd", "aw"])

_TOKEN = re.compile(r'[()]|-(?=[^\s-])|(?:([A-Za-z_]{2,20}):(?=[^\s:/\\]))?(?:"([^"]*)"?|(\()|([^\s()"]+))')


class Term(NamedTuple):
    operator: str
    """Empty for plain words."""
    value: str


class Group(NamedTuple):
    joiner: str
    """AND, OR, or NOT with one member."""
    members: tuple["Node", ...]


Node: TypeAlias = Term | Group


def parse(query: str) -> Group:
    if len(query) > MAX_LENGTH:
        raise Problem(f"The query is over the limit of {MAX_LENGTH:,} characters.")
    tokens = list(_TOKEN.finditer(query.replace("“", '"').replace("”", '"').replace("\0", " ")))
    if len(tokens) > MAX_TERMS:
        raise Problem(f"The query is over the limit of {MAX_TERMS} terms.")
    return _group(tokens[::-1], "", 0)


def _group(tokens: list[re.Match[str]], operator: str, depth: int) -> Group:
    """`tokens` is a stack. OR binds more tightly than the space between terms, as in Gmail."""
    if depth > MAX_DEPTH:
        raise Problem(f"The query is over the limit of {MAX_DEPTH} nested brackets.")
    choices: list[list[Node]] = []
    either = negated = False
    while tokens:
        token = tokens.pop()
        if token[0] == ")" and depth:
            break
        if token[0] in ("-", "NOT", "OR", "|", "AND", ")"):
            either, negated = either or token[0] in ("OR", "|"), negated != (token[0] in ("-", "NOT"))
            continue
        if node := _node(token, tokens, operator, depth):
            node = Group("NOT", (node,)) if negated else node
            choices.append([*choices.pop(), node] if either and choices else [node])
        either = negated = False
    return Group("AND", tuple(nodes[0] if len(nodes) == 1 else Group("OR", tuple(nodes)) for nodes in choices))


def _node(token: re.Match[str], tokens: list[re.Match[str]], operator: str, depth: int) -> Node | None:
    name = _ALIASES.get((token[1] or "").lower(), (token[1] or "").lower())
    value = token[2] or token[4] or ""
    if name in _NOT_OPERATORS or (name and name not in OPERATORS and value[:1].isdigit()):  # `ref:4471`
        name, value = "", f"{name} {value}"
    if name and name not in OPERATORS:
        raise Problem(f"`{name}:` is no search operator. Use {', '.join(OPERATORS)}; or put the words in quotes.")
    if token[0] == "(" or token[3]:
        group = _group(tokens, name or operator, depth + 1)
        return group if group.members else None
    return Term(name or operator, value) if name or any(map(str.isalnum, value)) else None


def terms(node: Node) -> list[Term]:
    """Those that a result should match."""
    if isinstance(node, Term):
        return [node]
    return [] if node.joiner == "NOT" else [term for member in node.members for term in terms(member)]
