"""What must hold of each parser, whatever bytes it is given."""

import contextlib
import json
from collections.abc import Callable
from typing import NamedTuple

from index.forms import MDX
from storyd.analysis.diagnostics import SourceError
from storyd.analysis.editing.draft import Draft
from storyd.analysis.editing.outline import outline
from storyd.analysis.editing.scanner import ScanCache, scan
from storyd.analysis.evaluation.evaluate import exported
from storyd.analysis.evaluation.values import Files
from storyd.analysis.frameworks import svelte, vue
from storyd.analysis.graph.files import read_outline
from storyd.analysis.index.mdx import read_mdx
from storyd.analysis.index.svelte_csf import read_svelte_csf
from storyd.analysis.json_text import Locator, parse_json, parse_jsonc, places
from storyd.analysis.single_file import script_module
from storyd.analysis.spec.document import parse_document
from storyd.workspace.disk import decode
from storyd_shared.errors import StorydError
from storyd_shared.framing import Frames, Lines, frame


class Target(NamedTuple):
    check: Callable[[bytes], None]
    seeds: list[str]
    words: list[str]


def assert_within(text, span):
    lines = text.split("\n")
    assert span.start <= span.end
    for position in (span.start, span.end):
        assert position.column <= len(lines[position.line])


def check_positions(data):
    text = decode(data)
    for parse in (parse_jsonc, parse_document):
        with contextlib.suppress(SourceError):
            parse(text)
    try:
        value = parse_json(text)
    except SourceError as error:
        assert_within(text, error.diagnostic("").span)
        return
    root, locator = scan(text), Locator(text)
    assert root.data == value
    for path, place in {place.path: place for place in places(text)}.items():
        json.loads(text[place.start : place.end])
        assert_within(text, locator.span(path, key=True))
        # A repeated key hides what was below the first.
        if (found := root.nearest(path)).path == path:
            assert (found.extent, found.key) == ((place.start, place.end), place.key)


def everything(value):
    assert value.start <= value.end
    assert all(value.start < member.entry_start and member.end <= value.end for member in value.members)
    return value.path, value.extent, value.is_closed, [everything(member) for member in value.members]


def check_draft(data):
    """A NUL byte parts one version of a half-typed spec from the next."""
    memory = ScanCache()
    for text in decode(data).split("\0")[:3]:
        assert everything(scan(text, memory)) == everything(scan(text))
        draft = Draft(text)
        for offset in range(len(text) % 7, len(text) + 1, 7):
            if cursor := draft.cursor(offset):
                assert cursor.container.start < cursor.extent[0] <= offset <= cursor.extent[1] <= cursor.container.end
        for heading in outline(draft):
            assert heading.extent[0] <= heading.name_extent[0] <= heading.name_extent[1] <= heading.extent[1]


def check_mdx(data):
    text = decode(data)
    for diagnostic in read_mdx("a.mdx", text).diagnostics:
        assert_within(text, diagnostic.span)
    read_outline("a.mdx", text)


def check_component(data):
    text = decode(data)
    read = read_svelte_csf("a.stories.svelte", text)
    for item in (*read.diagnostics, *read.stories):
        assert_within(text, item.span)
    for path in ("a.vue", "a.svelte"):
        read_outline(path, text, fingerprints=True)
    # Every import leads back to the file itself.
    files = Files(lambda path, specifier: path, lambda path: script_module(path, text), lambda path: text)
    component = exported(files.open("a.vue"), "default")
    vue.read_component(component)
    svelte.read_component(files.open("a.svelte"))
    svelte.place_of("a.svelte", text)
    if place := vue.place_of(component):
        assert_within(text, place.span)


def split_up(splitter, data, size):
    messages = []
    try:
        for start in range(0, len(data), size):
            messages.extend(splitter.feed(data[start : start + size]))
    except StorydError as error:
        return messages, error.code
    return messages, None


def check_framing(data):
    size = 1 + len(data) % 11
    for kind in (Frames, Lines):
        assert split_up(kind(64), data, size) == split_up(kind(64), data, len(data) + 1)
    bodies = data.split(b"\0")
    assert split_up(Frames(), b"".join(map(frame, bodies)), size) == (bodies, None)
    clipping = Frames()
    clipping.clip_at = 8
    (long, after), _ = split_up(clipping, frame(data + b"." * 1500 + data) + frame(data), 100 * size)
    assert (long[: min(8, len(data))], long.endswith(data[-1000:]), after) == (data[:8], True, data)


_SPEC = """{"version": 1, "pages": [{"id": "a", "fixtures": {"é\\n": [1.5e3, null]}, "tree": [
  {"type": "Card", "id": "c", "options": {"open": true}, "children": ["x", {"story": "a--b", "slot": "s"}]}]}]}"""
_JSON_WORDS = ['"pages"', '"tree":', '"children":', '"options":', '"type":', '\\"', "\\u0061", "\\ud800", "/*", "*/", "//", "NaN", "-Infinity", "1e999", "[]", "{}", "\u2028", "\xa0"]  # fmt: skip
_MARKUP_WORDS = ["{", "}", "`", "${", "/>", "</", "<!--", "-->", "/*", "*/", "//", "\n\n", "import ", "export ", " from ", "&#x", "\\u{", "{...", "😀"]  # fmt: skip
_SVELTE = """<script module lang="ts">
  import { defineMeta } from '@storybook/addon-svelte-csf';
  import Button from './Button.svelte';
  const { Story } = defineMeta({ title: 'A', component: Button, tags: ['x'] });
</script>
<!-- Words -->
<Story name="One" tags={['y']} args={{ a: `b${1}` }} />
{#snippet t(args)}<img src="./a.png">{/snippet}
<Story exportName="Two" {t}><Button /></Story>
<style lang="scss">@use './a';</style>"""
_OLD_SVELTE = """<script context="module">import { Meta, Story } from '@storybook/addon-svelte-csf'; export const meta = { title: 'A' };</script>
<Meta title="B" /><Story name="One" />"""
_SVELTE_PROPS = """<!-- @component Words -->
<script lang="ts" generics="T">
  /** @type {{ a?: string }} */
  let { a = $bindable('x'), children, ...rest }: Props<T> = $props();
  export let old: number = 1; export { a as class };
  const dispatch = createEventDispatcher<{ go: 1 }>();
</script>
<button on:click {...$$restProps}><slot name="x" {a} />{@render children?.()}</button>"""
_VUE = """<script setup lang="ts" generic="T extends A<B>">
import Icon from './Icon.vue';
const props = withDefaults(defineProps<{ size?: 'a' | 'b' }>(), { size: 'a' });
defineEmits(['close']);
</script>
<template><Icon :a="import('./b')" /><!-- @slot Words --><slot name="x" :a="1" /></template>
<style scoped src="./a.css" />"""
_OPTIONS_VUE = """<!-- Words --><template lang="pug">slot(name="a")</template>
<script>import Base from './Base';
const shared = (a) => ({ ...a, b: [String, Number] });
export default defineComponent({ extends: Base, mixins: [Base], emits: { go: null },
  props: { /** Words */ a: { type: Array, default: () => [], required: true }, ...shared({}) },
  methods: { go() { this.$emit('go', this.$slots.x); } } });</script>"""

TARGETS = {
    "positions": Target(check_positions, [_SPEC, '{"a": 1, "a": [2,],} // c'], _JSON_WORDS),
    "draft": Target(check_draft, [_SPEC, f"{_SPEC}\0{_SPEC.replace('true', 't')}"], _JSON_WORDS),
    "mdx": Target(check_mdx, list(MDX.values()), [*_MARKUP_WORDS, "<Meta ", " of={", " tags={[", "```", "~~~", "# "]),
    "components": Target(
        check_component,
        [_SVELTE, _OLD_SVELTE, _VUE, _OPTIONS_VUE, _SVELTE_PROPS],
        [*_MARKUP_WORDS, "<script>", "</script>", "<Story ", "{#if a}", "{/if}"],
    ),
    "framing": Target(
        check_framing,
        ["Content-Length: 2\r\n\r\n{}content-length:0\r\nContent-Type: a\r\n\r\n", "{}\n\r\n{}\0a"],
        ["Content-Length: ", "\r\n", "\r\n\r\n", "-1", "+1", "1_0", "²"],
    ),
}
