"""The answers of `docs tokens`."""

from collections import defaultdict

from attrs import frozen

from storyd.analysis.components.to_json import JsonObject
from storyd.analysis.markdown import inline_code
from storyd.analysis.tokens.catalog import TokenCatalog
from storyd.analysis.tokens.finding import NearToken, has_type, nearest_tokens, standing
from storyd.analysis.tokens.model import Token, TokenType
from storyd.analysis.tokens.wording import token_summary
from storyd.analysis.wording import counted, shortened
from storyd.services.tokens.search import search_tokens
from storyd.services.tokens.service import token_catalog
from storyd.toolsets.declare import Outcome
from storyd.workspace import disk
from storyd.workspace.packages import module_folders
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError

_OTHER_TYPE_NAMES = {
    "colour": TokenType.COLOR,
    "space": TokenType.SPACING,
    "length": TokenType.DIMENSION,
    "size": TokenType.DIMENSION,
    "font": TokenType.FONT_FAMILY,
    "radii": TokenType.RADIUS,
    "borderradius": TokenType.RADIUS,
    "boxshadow": TokenType.SHADOW,
    "cubicbezier": TokenType.EASING,
}
_NO_TOKENS = "No tokens were found."
_MOST_FOUND = 10
_MOST_IN_OVERVIEW = 12
_MOST_OF_ONE_TYPE = 80
_MOST_PROBLEMS = 5
_LONGEST_LISTED_VALUE = 32


def _wanted_type(name: str | None) -> TokenType | None:
    if not name:
        return None
    types = {kind.lower(): kind for kind in TokenType} | _OTHER_TYPE_NAMES
    plain = "".join(filter(str.isalpha, name.lower()))
    found = types.get(plain) or types.get(plain.removesuffix("s"))
    if found is None:
        raise StorydError("input-invalid", f'There is no type of token "{name}". Use one of: {", ".join(TokenType)}.')
    return found


def _shown_file(snapshot: Snapshot, path: str) -> str:
    """An installed file is named by the way to it from the project, and not by where links lead."""
    inside = path.rpartition("/node_modules/")[2]
    routes = (f"{folder}/{inside}" for folder in module_folders(snapshot, snapshot.root) if inside != path)
    return shown_path(snapshot, next((route for route in routes if disk.real_path(snapshot, route) == path), path))


class _Places:
    def __init__(self, snapshot: Snapshot, tokens: list[Token]) -> None:
        self._files = {path: _shown_file(snapshot, path) for path in {token.path for token in tokens}}

    def json(self, token: Token) -> JsonObject:
        optional = {
            "unknown": token.written if token.value is None and not any(token.modes.values()) else None,
            "aliases": list(token.aliases) or None,
            "description": token.description or None,
            "deprecated": None if token.deprecated is None else token.deprecated or True,
            "package": token.package,
        }
        return {
            "name": token.name,
            "type": str(token.type),
            "value": token.value,
            "modes": dict(token.modes),
            "uses": list(token.uses),
            "file": self._files[token.path],
            "line": token.span.start.line + 1,
            "column": token.span.start.column + 1,
        } | {key: value for key, value in optional.items() if value is not None}

    def line(self, token: Token, remark: str = "") -> str:
        place = token.package or f"{self._files[token.path]}:{token.span.start.line + 1}"
        return f"- {token_summary(token)} ({place}){remark}"


def token_result(snapshot: Snapshot, token: Token) -> tuple[JsonObject, str]:
    """A token's JSON and its line of Markdown, for the answer of another tool."""
    places = _Places(snapshot, [token])
    return places.json(token), places.line(token)


@frozen
class _Answer:
    data: JsonObject
    lines: list[str]


def _more(total: int, shown: int) -> list[str]:
    return ["", f"{total - shown} more are left out. Narrow the question, or ask for JSON."] if total > shown else []


def _by_words(snapshot: Snapshot, tokens: list[Token], query: str, searched: int) -> _Answer:
    places = _Places(snapshot, tokens)
    lines = [*map(places.line, tokens[:_MOST_FOUND]), *_more(len(tokens), _MOST_FOUND)]
    missed = f"None of {counted(searched, 'token')} matches {inline_code(query)}. Leave out the query to list them."
    return _Answer(
        {"tokens": list(map(places.json, tokens))}, ["# Tokens, best first", "", *lines] if lines else [missed]
    )


def _by_value(snapshot: Snapshot, tokens: list[Token], value: str) -> _Answer:
    compared = nearest_tokens(tokens, value)
    near = [item for item in compared if item.is_near]
    places = _Places(snapshot, [item.token for item in near or compared[:1]])

    def as_json(item: NearToken) -> JsonObject:
        mode = {"mode": item.mode} if item.mode else {}
        return places.json(item.token) | {"distance": round(item.distance, 3), "same": item.is_same} | mode

    def line(item: NearToken) -> str:
        is_color = item.token.type is TokenType.COLOR
        difference = f"distance {item.distance:.1f}" if is_color else f"{item.distance:.0%} off"
        in_mode = f" in {item.mode}" if item.mode else ""
        return places.line(item.token, f": {'the same' if item.is_same else difference}{in_mode}")

    if near:
        lines = [f"# Tokens nearest to {inline_code(value)}", "", *map(line, near[:_MOST_FOUND])]
        return _Answer({"tokens": list(map(as_json, near))}, lines + _more(len(near), _MOST_FOUND))
    missed = f"No token is near {inline_code(value)}."
    if not compared:
        return _Answer({"tokens": []}, [missed])
    return _Answer({"tokens": [], "nearest": as_json(compared[0])}, [f"{missed} The least far is:", line(compared[0])])


def _listing(snapshot: Snapshot, tokens: list[Token], *, is_one_type: bool) -> _Answer:
    groups: dict[TokenType, list[Token]] = defaultdict(list)
    for token in sorted(tokens, key=lambda token: -standing(token)):
        groups[token.type].append(token)
    places = _Places(snapshot, tokens)
    lines = [f"# {counted(len(tokens), 'token')}"]
    for kind in filter(groups.__contains__, TokenType):
        group = groups[kind]
        lines += ["", f"## {kind} ({len(group)})"]
        if is_one_type:
            lines += [*map(places.line, group[:_MOST_OF_ONE_TYPE]), *_more(len(group), _MOST_OF_ONE_TYPE)]
        else:
            rest = [f"and {len(group) - _MOST_IN_OVERVIEW} more"] if len(group) > _MOST_IN_OVERVIEW else []
            lines.append(", ".join([*map(_brief, group[:_MOST_IN_OVERVIEW]), *rest]))
    if not is_one_type:
        lines += ["", "Give a query, a type or a value to see modes and the ways to write a token."]
    ordered = [token for kind in TokenType for token in groups.get(kind, ())]
    return _Answer({"tokens": list(map(places.json, ordered))}, lines if tokens else [_NO_TOKENS])


def _brief(token: Token) -> str:
    is_short = token.value is not None and len(token.value) <= _LONGEST_LISTED_VALUE
    return inline_code(f"{token.name}: {token.value}" if is_short else token.name)


def _problems(snapshot: Snapshot, catalog: TokenCatalog) -> _Answer:
    if not catalog.problems:
        return _Answer({}, [])
    shown = [(problem, _shown_file(snapshot, problem.path)) for problem in catalog.problems]
    lines = [f"- {problem.place(file)}: {shortened(problem.message, 240)}" for problem, file in shown[:_MOST_PROBLEMS]]
    rest = [f"- and {len(shown) - _MOST_PROBLEMS} more, which JSON has"] if len(shown) > _MOST_PROBLEMS else []
    return _Answer(
        {"problems": [problem.as_json(file) for problem, file in shown]}, ["", "Not read in full:", *lines, *rest]
    )


def tokens_outcome(snapshot: Snapshot, query: str, value: str, type_name: str | None) -> Outcome:
    # A colour that is given in place of words can only be meant as a value.
    if not value and query.startswith(("#", "rgb(", "rgba(", "hsl(", "oklch(")):
        query, value = "", query
    wanted, catalog = _wanted_type(type_name), token_catalog(snapshot)
    found = [hit.token for hit in search_tokens(snapshot, query)] if query else catalog.tokens
    tokens = [token for token in found if has_type(token, wanted)]
    if not catalog.tokens:
        answer = _Answer({"tokens": []}, [_NO_TOKENS])
    elif value:
        answer = _by_value(snapshot, tokens, value)
    elif query:
        answer = _by_words(snapshot, tokens, query, sum(has_type(token, wanted) for token in catalog.tokens))
    else:
        answer = _listing(snapshot, tokens, is_one_type=wanted is not None)
    problems = _problems(snapshot, catalog)
    return Outcome(True, answer.data | problems.data, "\n".join(answer.lines + problems.lines))
