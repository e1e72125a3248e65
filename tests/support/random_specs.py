"""Seeded specs: for the sample project from a table written apart from storyd, and for others from their shapes."""

import copy

from storyd.analysis.spec.outline import nodes_of
from support.mockups import node, spec

STYLES = [{"display": "flex", "gap": 8}, {"color": "red", "position": "absolute"}, {"flexDirection": "column"}]
DOM = {"className": ["a"], "style": STYLES, "tabIndex": [0], "aria-hidden": [True, "false"], "data-a": [1, "b"]}
CLICK = {"onClick": ["page:main"]}
# Required props, optional props, and whether children are needed (True), allowed (None) or not (False).
SAMPLE_BLOCKS = {
    "Alert": ({}, {"actions": [[], [{"label": "Undo"}], "fixture:actions"], "dismissible": [True, False]}, True),
    "Avatar": ({"name": ["Ada L"]}, {"size": [24, 32, 48], "ring": ["brand", "muted"]}, False),
    "Badge": ({}, {"tone": ["success", "danger"]}, True),
    "Button": ({}, {"variant": ["ghost", None], "size": ["sm"], "loading": [True], "type": ["submit"], **DOM, **CLICK}, None),
    "Card": ({}, {"padding": ["sm", "lg"], **DOM}, None),
    "CardHeader": ({"title": ["Plan"]}, {"action": ["Edit", 3]}, False),
    "Dialog": ({"open": [True, False], "title": ["Sure?"]}, {"onClose": ["page:main"]}, None),
    "Dialog.Footer": ({}, {"align": ["start", "end"]}, None),
    "Input": ({"label": ["Email"]}, {"error": ["No"], "type": ["email"], "maxLength": [9], **DOM}, False),
    "LoginForm": ({}, {"onSubmit": ["page:main"]}, False),
    "Spinner": ({}, {"label": ["Busy"]}, False),
    "div": ({}, DOM | CLICK, None),
    "a": ({}, {"href": ["page:main", "/a"], "target": ["_blank"], **DOM}, None),
    "actions-button--danger": ({}, {"size": ["lg"], "disabled": [True]}, None),
    "forms-input--empty": ({}, {"label": ["Name"]}, False),
}  # fmt: skip
ODD_VALUES = ["", "md", "lg", "true", 0, 32, 1.5, True, False, None, [], [1], ["a", None], {}, {"label": "a"}]
ODD_VALUES += [[{}], [{"label": 1}], [{"label": "a", "icon": "b"}], {"gap": True}, {"gpa": 1}, {"position": "up"}]
ODD_VALUES += ["page:main", "fixture:actions"]
ODD_KEYS = sorted({key for block in SAMPLE_BLOCKS.values() for key in block[0] | block[1]} | {"onDismiss", "nonsense"})
FIXTURES = {"actions": [{"label": "Retry", "onSelect": "page:main"}]}


def sample_node(chance, depth=2):
    name = chance.choice(list(SAMPLE_BLOCKS))
    required, optional, has_children = SAMPLE_BLOCKS[name]
    chosen = required | {key: values for key, values in optional.items() if chance.random() < 0.4}
    options = {key: copy.deepcopy(chance.choice(values)) for key, values in chosen.items()}
    count = 0 if has_children is False else chance.randint(bool(has_children), 3)
    children = [
        sample_node(chance, depth - 1) if depth and chance.random() < 0.6 else "Some text" for _ in range(count)
    ]
    if name == "CardHeader" and "action" not in options and depth:
        children = [sample_node(chance, 0) | {"slot": "action"} for _ in range(chance.randint(0, 2))]
    return node(name, *children, **options)


def sample_spec(chance):
    return spec(*(sample_node(chance) for _ in range(chance.randint(1, 3))), fixtures=FIXTURES)


def mutate(chance, content, keys=ODD_KEYS):
    """Changes one node, which may or may not make the spec wrong."""
    _, target, _ = chance.choice(list(nodes_of(content)))
    options, children = target.setdefault("options", {}), target.setdefault("children", [])
    slots = {child.get("slot") for child in children if isinstance(child, dict)}
    free = [key for key in keys if key not in slots]
    kind = chance.choice(["value", "value", "add", "remove", "child", "childless", "slot", "type"])
    if kind == "value" and options:
        options[chance.choice(list(options))] = chance.choice(ODD_VALUES)
    elif kind == "remove" and options:
        del options[chance.choice(list(options))]
    elif kind == "child":
        children.append(chance.choice(["More", node("br")]))
    elif kind == "childless":
        children.clear()
    elif kind == "slot" and (slot := chance.choice(keys)) not in options and "-" not in slot:
        children.append(node("br", slot=slot))
    elif kind == "type" and "type" in target and keys is ODD_KEYS:
        target["type"] = chance.choice([*(name for name in SAMPLE_BLOCKS if "--" not in name), "Missing"])
    elif free:
        options[chance.choice(free)] = chance.choice(ODD_VALUES)
    return content


def _value_for(chance, shape, depth):
    choices = [lambda value=value: value for value in list(shape.literals)[:30] if not shape.takes_tags]
    plain = {"string": "text", "number": 2, "true": True, "false": False, "any": "text", "style": {"gap": 1}}
    choices += [lambda value=value: value for kind, value in plain.items() if kind in shape.kinds]
    for record in shape.records if depth else ():
        choices.append(lambda record=record: _options_for(chance, record, list(record.fields)[:20], depth - 1))
    for array in shape.arrays if depth and not shape.takes_nodes else ():
        choices.append(lambda array=array: [_value_for(chance, array.item(n), depth - 1) for n in range(array.least or 1) if array.item(n)])  # fmt: skip
    return chance.choice(choices)() if choices else None


def _options_for(chance, record, optional, depth):
    keys = [*record.required, *(key for key in optional if key in record.fields and chance.random() < 0.25)]
    return {key: _value_for(chance, record.fields[key], depth) for key in keys if record.fields[key].takes_json}


def spec_for(chance, name, block):
    """One use of a block, and most often a right one."""
    options = _options_for(chance, chance.choice(block.variants), list(block.docs), 3)
    children = [chance.choice(["Text", node("br")])] if options.pop("children", None) is not None else []
    return spec(node(name, *children) | {"options": options}, fixtures=FIXTURES)
